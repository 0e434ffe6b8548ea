/*
 * Reads the first words of a site's objects, in languages where each site makes one type.
 *
 * A thread writes an object's header after the allocation has returned, and another thread may
 * drain the log at any time. So an object counts as finished only once its thread has allocated
 * again or has ended. An unfinished object can give a site a provisional type, but cannot take a
 * type away.
 *
 * Births do not wait for their headers. The trace gets a record whenever the verdict on a site
 * changes. These functions need the records lock.
 */
#ifndef GCLIFE_HEADERS_H
#define GCLIFE_HEADERS_H

#include "format/record.h"

/* An object in the ledger whose header is to be read later. */
struct unread {
	uint64_t id;
	detail_t detail;
	bool is_set;
};

/*
 * Reads the headers of one thread's births, which have just entered the ledger. `newest` is that
 * thread's previous object, which these births show to be finished. The last birth replaces it.
 */
void headers_read(struct unread *newest, const uintptr_t *addresses, const detail_t *details,
                  size_t count, uint64_t first_id);
/* Queues a thread's newest object for reading, when the thread has shown that it is finished. */
void headers_note_finished(struct unread *newest);
/* Reads a thread's newest object while the thread may still be writing it. */
void headers_read_unfinished(const struct unread *newest);
/*
 * Rereads objects that a constructor may have changed. Call it before dead objects are reclaimed.
 */
void headers_read_again(void);
/* This thread reads no header of an object that is being freed, until null is given. */
void headers_pass_over(const void *object);

#endif
