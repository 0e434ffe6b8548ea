/* Writes the contents of some objects into a snapshot, for --values. */
#ifndef GCLIFE_CONTENTS_H
#define GCLIFE_CONTENTS_H

#include "blocks.h"
#include "ranges.h"
#include "spool.h"

/* The world must be stopped. Unless the spool holds its packets back, this needs the records lock.
 */
void contents_put(struct spool *spool, const struct blocks *blocks, const struct ranges *ranges);

#endif
