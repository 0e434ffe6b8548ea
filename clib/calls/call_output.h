/* The records of calls and their kin, and the totals by which a reader checks them. */
#ifndef GCLIFE_CALL_OUTPUT_H
#define GCLIFE_CALL_OUTPUT_H

#include "function.h"
#include "trace/output.h"

/* These are safe anywhere. */
void call_output_note(enum wire_calls_end flag);
void call_output_lose(enum wire_calls_end cause);

/* The rest need the records lock. */

/* Whether a session takes this process's events. The others need the output open. */
bool call_output_open(void);
/* Writes what a reader must know before an event of this function. */
void call_output_describe(struct function *function);
void call_output_breakpoint(const char *action, unsigned kinds, const char *pattern, long matched);
void call_output_packet(uint32_t thread, const uint8_t *bytes, uint32_t length);
/* As an event of its own. */
void call_output_call(const struct gclife_call *call, const struct usage *usage);
/* Of a thread, a message, a token or a probe. */
void call_output_event(const struct gclife_event *event);
void call_output_totals(struct function *function, uint32_t thread, const struct totals *totals);
/* Where a thread stood, within some calls, when the process ended. */
void call_output_last(uint32_t thread, const struct usage *usage);
void call_output_finish(void);
void call_output_forked(void);

/* RECORD_CALLS or RECORD_CALL_ENTRY: as provider_switch(), unless the user wants the other only. */
const volatile int *call_output_switch(enum record_kind kind);
void call_output_start(void);

#endif
