/* Copies a record, whose texts and bytes otherwise last only until the next read of the ring. */
#ifndef GCLIFE_KEPT_RECORD_H
#define GCLIFE_KEPT_RECORD_H

#include "format/record.h"

/* The copy is a single block. Free it with g_free(). */
struct record *kept_record(const struct record *record);

#endif
