/*
 * Births that wait for their objects' headers, where one site makes many types.
 *
 * Each then goes to a site of its own type. An object of a batch waits until the program uses it,
 * or until it is found dead. All of this needs the records lock.
 */
#ifndef GCLIFE_TYPING_H
#define GCLIFE_TYPING_H

#include "base/memory.h"
#include "format/record.h"

/* In the low bits of an address in a log, for an object whose site has a language. */
enum { TYPING_IN_BATCH = 1, TYPING_ENDS_BATCH = 2, TYPING_FLAGS = 3 };

/* One thread's. */
struct waiting {
	struct region all;
	size_t count;
	size_t retry_at; /* count */
	uint32_t births; /* so far, outside batches */
};

/* Which of the births that still have no header go on without one. */
struct deadline {
	enum { DUE_NONE, DUE_ONE, DUE_UNMARKED, DUE_ALL } which;
	const void *object; /* for DUE_ONE */
};

/* Takes at most LOG_CAPACITY births. */
typedef void typing_sink(const uintptr_t *addresses, const detail_t *details, size_t count,
                         void *data);

/* Passes on those births that need not wait, and now and then those that have waited enough. */
void typing_add(struct waiting *waiting, const uintptr_t *addresses, const detail_t *details,
                size_t count, typing_sink *pass_on, void *data);
/* DUE_UNMARKED needs libgc's lock, and its marks. */
void typing_retry(struct waiting *waiting, struct deadline deadline, typing_sink *pass_on,
                  void *data);

#endif
