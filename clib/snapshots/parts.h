/* Writes the parts of a snapshot that say what its nodes and roots are. All need libgc's lock. */
#ifndef GCLIFE_PARTS_H
#define GCLIFE_PARTS_H

#include "blocks.h"
#include "ranges.h"
#include "spool.h"

/* The next three functions read the ledger, and so need the records lock too. */

/* Spools the node of each marked object, with the object's id. `with_sites` adds its site and size,
 * for a reader that may not have seen its birth. */
void parts_put_objects(struct spool *spool, const struct blocks *blocks, bool with_sites);
void parts_put_labels(struct spool *spool, const struct blocks *blocks);

/* Spools the names of the threads, and writes the modules that the roots refer to. */
void parts_put_names_of_roots(struct spool *spool, const struct ranges *ranges);

#endif
