#include "hazard.h"

#include "stack_bottom.h"

#include <sys/single_threaded.h>

/* libgc may register its handler before the runtime knows where libgc's code lies. */
enum { MOST_HANDLERS = 64 };
static const void *_Atomic fork_handlers[MOST_HANDLERS];
static _Atomic size_t handler_count;
static _Atomic bool has_libgcs_handler, is_unprepared;

void hazard_note_fork_handler(const void *handler)
{
	if (libgc.version) {
		has_libgcs_handler |= libgc_contains(handler);
		return;
	}
	fork_handlers[handler_count++ % MOST_HANDLERS] = handler;
}

static bool libgc_handles_fork(void)
{
	for (size_t i = 0; i < MOST_HANDLERS; i++)
		has_libgcs_handler |= libgc_contains(fork_handlers[i]);
	return has_libgcs_handler;
}

/*
 * If libgc's fork handler has not run, libgc still lists the parent's threads. In incremental mode
 * it may also have the parent's files in /proc open, and a collection would then clear the parent's
 * dirty bits.
 */
void hazard_forked(bool ran_handlers)
{
	const bool needs_handler = libgc_is_usable() && libgc.GC_thread_is_registered &&
	                           libgc.GC_is_init_called() &&
	                           (!__libc_single_threaded || libgc.GC_is_incremental_mode());
	is_unprepared |= !ran_handlers || (needs_handler && !libgc_handles_fork());
}

void hazard_note_fork_handled(void)
{
	is_unprepared = false;
}

bool hazard_is_unprepared_fork(void)
{
	return is_unprepared;
}

enum hazard hazard_of_marking(void)
{
	if (is_unprepared)
		return HAZARD_UNPREPARED_FORK;
	if (!libgc_knows_this_thread())
		return HAZARD_UNREGISTERED;
	return stack_bottom() || stack_is_told_in_collections() ? HAZARD_NONE
	                                                        : HAZARD_FOREIGN_STACK;
}

enum hazard hazard_here(void)
{
	return libgc.GC_is_disabled() ? HAZARD_DISABLED : hazard_of_marking();
}

enum hazard hazard_of_unasked(void)
{
	return libgc.GC_get_disable_automatic_collection() ? HAZARD_DISABLED : hazard_here();
}
