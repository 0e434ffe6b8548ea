/*
 * Works out from a recording's records what a reader will want to have named. It passes each
 * address on once, and reads no file, so it is quick enough for the thread that reads the ring. An
 * event that has an address must be listed here, or its names will not be in the trace.
 */
#ifndef GCLIFE_NEEDS_H
#define GCLIFE_NEEDS_H

#include "format/record.h"

#include <glib.h>

enum need_kind {
	NEED_RECORD,          /* a module, roots, or a record with a type or a source mark */
	NEED_CALL,            /* a return address */
	NEED_FUNCTION,        /* the start of a function */
	NEED_ROUTINE,         /* the start of the function that contains a return address */
	NEED_SYMBOL,          /* the symbol that covers an address */
	NEED_VARIABLE,        /* the variable that covers an address */
	NEED_LARGE_VARIABLES, /* the large variables in the `number` bytes at an address */
	NEED_THREAD_VARIABLE, /* at the offset `number`, in the module of an address */
	NEED_END,             /* the process has no more needs */
};

struct need {
	enum need_kind kind;
	uint64_t process, address, number;
	/* For NEED_RECORD. A site's bytes are its innermost frames, and `number` is a module's
	 * time. */
	const struct record *record;
};

/* The need lasts only during the call. */
typedef void need_taker(void *data, const struct need *need);

struct needs *needs_new(need_taker *take, void *data);
/* Whether records of this kind can have any needs. */
bool needs_arise_from(enum record_kind kind);
/* `identity` is the process's, and `time` is in nanoseconds since 1970. The record is not trusted.
 */
void needs_take(struct needs *needs, uint64_t identity, uint64_t time, const struct record *record);
void needs_end_process(struct needs *needs, uint64_t process);
void needs_free(struct needs *needs);

#endif
