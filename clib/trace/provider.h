/*
 * Sends records to their provider. Under `gclife record` the provider is the ring. Otherwise it is
 * LTTng-UST inside the process, which is loaded only once a session daemon is running.
 */
#ifndef GCLIFE_PROVIDER_H
#define GCLIFE_PROVIDER_H

#include "base/runtime.h"
#include "format/lttng_module.h"
#include "format/ring.h"

/*
 * While all three switches are off, no session wants objects, and the allocation hooks take their
 * idle path. The first switch is off when it equals provider_first_switch_off, and the other two
 * are off at 0.
 *
 * Until a daemon is running, the first switch points to the kernel's coarse clock, and its off
 * value is the time of the last check for a daemon. So the first allocation after each tick takes
 * the slow path, and checks again.
 */
extern HIDDEN const volatile int *provider_switches[3];
extern HIDDEN _Atomic int provider_first_switch_off;

/*
 * While another program is recorded, the switches are on in this process too. After all sessions
 * have refused the process, it waits for a while before it asks them again.
 */
enum { PROVIDER_REFUSAL_NS = 50 * 1000 * 1000 };
extern HIDDEN _Atomic uint64_t provider_refused_until; /* by the coarse clock, or 0 */
/* The seconds and nanoseconds of the coarse clock. They stay 0 if the kernel's are not found. */
extern HIDDEN const volatile uint64_t *provider_clock;

/* A time that is too early, as from a torn reading or a missing clock, counts as no refusal. */
static inline bool provider_is_refused_at(uint64_t now)
{
	return PEEK(provider_refused_until) - now - 1 < PROVIDER_REFUSAL_NS;
}

static inline bool provider_is_unwanted(void)
{
	return LIKELY(!((*provider_switches[0] ^ PEEK(provider_first_switch_off)) |
	                *provider_switches[1] | *provider_switches[2])) ||
	       provider_is_refused_at(provider_clock[0] * 1000 * 1000 * 1000 + provider_clock[1]);
}

/* Connects to the ring, or else begins to watch for a daemon. Call it once. */
void provider_start(void);
/*
 * Returns true to exactly one caller, once the wait for a daemon is over. That caller then either
 * calls provider_load_lttng() or gives up on LTTng.
 */
bool provider_claim_loading(void);
void provider_load_lttng(void);
bool provider_awaits_daemon(void);
/*
 * Keeps other threads from loading LTTng during a fork, so that the child does not get a
 * half-loaded copy. Call provider_resume_loading() only if this function returned true.
 */
bool provider_pause_loading(void);
void provider_resume_loading(void);

/* Returns the LTTng module, or null if it is not loaded in this process. */
struct lttng_module *provider_lttng(void);
bool provider_is_ring(void);
/* Returns the counters that are shared with `gclife record`, or null outside a recording. */
struct meter *provider_meter(void);
struct ticks *provider_ticks(void);

/*
 * Returns a word that is nonzero while a session wants this kind of record. The address changes
 * when LTTng is loaded, so ask again after that.
 */
const volatile int *provider_switch(enum record_kind kind);
/* Returns true if this kind of record is wanted, and a recorder or a consumer daemon is there. */
bool provider_takes(enum record_kind kind);
bool provider_asks_to_detach(void);

/*
 * Writes the start of a process. Returns false if no session accepts this process. This function
 * and the next need the records lock.
 */
bool provider_begin(const struct record *start, uint64_t first_id);
/* Returns true if a session, or the recorder, took the record. */
bool provider_write(const struct record *record);
/* Reports a process that cannot be traced. Needs no lock. */
void provider_note_stray(const struct record *start);

#endif
