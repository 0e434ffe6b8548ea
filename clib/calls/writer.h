/* The tracer that writes to LTTng. */
#ifndef GCLIFE_WRITER_H
#define GCLIFE_WRITER_H

#include "call_provider.h"
#include "output.h"
#include "tracee.h"

extern HIDDEN const struct gclife_tracer writer_tracer;
/* The sessions' switches for calls, or ones that stay off where the user wants the other kind. */
extern HIDDEN const volatile int *writer_packed, *writer_plain;

void writer_start(void);
bool writer_takes_call_slowly(enum gclife_kind kind);

static inline bool writer_takes_call(enum gclife_kind kind)
{
	return (kind == GCLIFE_TRACE && *writer_packed && PEEK(output_epoch)) ||
	       writer_takes_call_slowly(kind);
}

/* The thread must be busy. */
void writer_call(void *unused, const struct gclife_call *call);

/* These are safe anywhere. */
void writer_note(enum wire_calls_end flag);
void writer_lose(void);
/* Threads are of interest once calls are. */
void writer_follow_threads(void);

/* The rest need the records lock. */

/* Whether a session takes this process's events. */
bool writer_open(void);
/* Writes what a reader must know before an event of this function. The output must be open. */
void writer_describe(struct function *function);
void writer_packet(uint32_t thread, const uint8_t *bytes, uint32_t length);
void writer_totals(struct function *function, uint32_t thread, const struct totals *totals);
/* Where a thread stood, within some calls, when the process ended. */
void writer_last(uint32_t thread, const struct usage *usage);
void writer_finish(void);
void writer_forked(void);

#endif
