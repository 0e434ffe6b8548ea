/*
 * Writes the records of calls, threads, messages and probes, and the final counts by which a reader
 * checks that it has them all.
 */
#ifndef GCLIFE_CALL_OUTPUT_H
#define GCLIFE_CALL_OUTPUT_H

#include "function.h"
#include "trace/output.h"

/*
 * These two are safe anywhere. The first sets a flag in the final counts. The second also counts
 * one event as lost.
 */
void call_output_note(enum wire_calls_end flag);
void call_output_lose(enum wire_calls_end cause);

/* The remaining functions need the records lock. */

/*
 * Opens the output if a session wants this process's events, and returns true if it is open. The
 * functions that write need an open output.
 */
bool call_output_open(void);
/* Writes the function's name and location, unless the current output already has them. */
void call_output_describe(struct function *function);
void call_output_breakpoint(const char *action, unsigned kinds, const char *pattern, long matched);
void call_output_packet(uint32_t thread, const uint8_t *bytes, uint32_t length);
/* Writes a call or a return as an event of its own, not as part of a packet. */
void call_output_call(const struct gclife_call *call, const struct usage *usage);
/* Writes the event of a thread, a message, a token or a probe. */
void call_output_event(const struct gclife_event *event);
void call_output_totals(struct function *function, uint32_t thread, const struct totals *totals);
/* Writes the usage of a thread that is still inside some calls when the process ends. */
void call_output_last(uint32_t thread, const struct usage *usage);
/* Writes the final counts. */
void call_output_finish(void);
void call_output_forked(void);

/*
 * Returns provider_switch() for RECORD_CALLS (packed) or RECORD_CALL_ENTRY (plain). If the user
 * asked for the other form only, it returns a switch that is always off.
 */
const volatile int *call_output_switch(enum record_kind kind);
void call_output_start(void);

#endif
