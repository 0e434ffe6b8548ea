/*
 * What the first words of a site's objects say, where each site makes one type.
 *
 * Births do not wait for this. The trace gets a record whenever a site's verdict changes. All of it
 * needs the records lock.
 */
#ifndef GCLIFE_HEADERS_H
#define GCLIFE_HEADERS_H

#include "trace/record.h"

/* Of births that have just entered the ledger. The last may not have its header yet. */
void headers_read(const uintptr_t *addresses, const detail_t *details, size_t count,
                  uint64_t first_id, bool is_last_finished);
/* Looks again at those that may have been unfinished then. Dead ones must still be whole. */
void headers_read_again(void);

#endif
