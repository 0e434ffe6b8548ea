/*
 * Holds births back until their objects have headers, in languages where one site makes many types.
 *
 * Each birth is then given a site of its own type. An object from a batch waits until the program
 * uses it, or until it is found dead. These functions need the records lock.
 */
#ifndef GCLIFE_TYPING_H
#define GCLIFE_TYPING_H

#include "base/memory.h"
#include "format/record.h"

/* Flags in the low bits of an address in a log. Only sites that have a language use them. */
enum { TYPING_IN_BATCH = 1, TYPING_ENDS_BATCH = 2, TYPING_FLAGS = 3 };

/* The births of one thread that are waiting. */
struct waiting {
	struct region all;
	size_t count;
	size_t tried;    /* how many of them have had their headers read before */
	size_t retry_at; /* the count at which the headers are read again */
	uint32_t births; /* how many the thread has had so far, outside batches */
};

/* Says which of the births that still have no header must stop waiting. */
struct deadline {
	enum { DUE_NONE, DUE_IF_NEW, DUE_ONE, DUE_UNMARKED, DUE_ALL } which;
	const void *object; /* for DUE_ONE, and for DUE_IF_NEW if it has not been tried yet */
};

/* Receives births that have stopped waiting, at most LOG_CAPACITY at a time. */
typedef void typing_sink(const uintptr_t *addresses, const detail_t *details, size_t count,
                         void *data);

/* Adds births. Whenever enough have gathered, it passes on those that need wait no longer. */
void typing_add(struct waiting *waiting, const uintptr_t *addresses, const detail_t *details,
                size_t count, typing_sink *pass_on, void *data);
/* Passes on the births that have a header or are due. DUE_UNMARKED needs libgc's lock and marks. */
void typing_retry(struct waiting *waiting, struct deadline deadline, typing_sink *pass_on,
                  void *data);

#endif
