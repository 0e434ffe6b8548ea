/*
 * Where records go. Under `gclife record` that is the ring. Otherwise it is LTTng-UST within the
 * process, which is loaded only once a session daemon is there.
 */
#ifndef GCLIFE_PROVIDER_H
#define GCLIFE_PROVIDER_H

#include "base/runtime.h"
#include "format/lttng_module.h"
#include "format/ring.h"

/*
 * While all three are off, nobody wants objects, and the allocators take their short way. The last
 * two are off at 0. Until a daemon is there, the first points to a clock, and is off at the time of
 * the last look for one. So the first allocation after each tick takes the long way, and looks
 * again.
 */
extern HIDDEN const volatile int *provider_switches[3];
extern HIDDEN _Atomic int provider_first_switch_off;

static inline bool provider_is_unwanted(void)
{
	return !((*provider_switches[0] ^ PEEK(provider_first_switch_off)) | *provider_switches[1] |
	         *provider_switches[2]);
}

/* Once. It connects to the ring, or else begins to watch for a daemon. */
void provider_start(void);
/* True for one caller, once a daemon is there. That caller then loads LTTng, or gives up. */
bool provider_claim_loading(void);
void provider_load_lttng(void);
bool provider_awaits_daemon(void);
/* Around a fork, whose child must not get half of LTTng. Resume only if the first gave true. */
bool provider_pause_loading(void);
void provider_resume_loading(void);

/* Null unless LTTng is in the process. */
struct lttng_module *provider_lttng(void);
bool provider_is_ring(void);
/* Null except under `gclife record`. */
struct meter *provider_meter(void);
struct ticks *provider_ticks(void);

/* Non-zero while a session wants that kind. Ask again once LTTng has been loaded. */
const volatile int *provider_switch(enum record_kind kind);
bool provider_takes(enum record_kind kind);
bool provider_asks_to_detach(void);

/* These need the records lock. False if the sessions' filters want nothing of this process. */
bool provider_begin(const struct record *start, uint64_t first_id);
void provider_write(const struct record *record);
/* Counts a process that cannot be followed. It needs no lock. */
void provider_note_stray(const struct record *start);

#endif
