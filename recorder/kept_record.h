/* A record that outlasts the ring's memory. */
#ifndef GCLIFE_KEPT_RECORD_H
#define GCLIFE_KEPT_RECORD_H

#include "format/record.h"

/* One block, for g_free(). */
struct record *kept_record(const struct record *record);

#endif
