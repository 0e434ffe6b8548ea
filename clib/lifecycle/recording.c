#include "recording.h"

#include "base/lock.h"
#include "base/process.h"
#include "calls/calls.h"
#include "control/control_thread.h"
#include "last_thread.h"
#include "libgc/releases.h"
#include "libgc/roots.h"
#include "lttng_loading.h"
#include "objects/collection.h"
#include "objects/finalizer.h"
#include "objects/headers.h"
#include "objects/ledger.h"
#include "objects/log.h"
#include "objects/site.h"
#include "objects/tracking.h"
#include "snapshots/capture.h"
#include "trace/modules.h"
#include "trace/ring_writer.h"
#include "trace/ticker.h"

#include <stdio.h>

/* While only other people's sessions run, ask this often whether one is ours. */
enum { REFUSAL_NS = 50 * 1000 * 1000 };

static _Atomic bool is_late; /* some objects were born before the tracking began */
static enum lineage lineage;
static _Atomic bool interrupted; /* the output is closed, though objects may be tracked */
static _Atomic bool finished;
static _Atomic uint64_t refused_until;
static _Atomic bool watches_collections;

bool recording_knows_all(void)
{
	return !is_late && !settings.sample;
}

enum lineage recording_lineage(void)
{
	return lineage;
}

/* LTTng would abort later on, if it could not start its own threads. */
void recording_find_daemon(void)
{
	if (self.activity != IN_PROGRAM || self.collecting || !provider_claim_loading() ||
	    lineage == LINEAGE_ADOPTED || process_is_sandboxed())
		return;
	loading_prepare();
	if (!control_thread_start())
		return;
	provider_load_lttng();
	last_thread_check();
}

static bool may_write(void)
{
	return !PEEK(finished) && !provider_asks_to_detach();
}

static unsigned enabled_kinds(void)
{
	if (!may_write())
		return 0;
	const bool takes_plain =
	        provider_takes(RECORD_INSTANCE) || provider_takes(RECORD_DESTROY) ||
	        provider_takes(RECORD_NIT_INSTANCE) || provider_takes(RECORD_NIT_DESTROY);
	const unsigned kinds = ((provider_takes(RECORD_PACKED) ? KIND_PACKED : 0U) |
	                        (takes_plain ? KIND_PLAIN : 0U)) &
	                       settings.kinds;
	return kinds || !libgc_is_usable() || !output_is_metered() ? kinds : settings.kinds;
}

static unsigned wanted_kinds(void)
{
	return libgc_is_usable() ? enabled_kinds() : 0;
}

static bool wants_finalizers(unsigned kinds)
{
	return settings.deaths == DEATHS_DEFAULT ? kinds == KIND_PLAIN
	                                         : settings.deaths == DEATHS_FINALIZER;
}

static enum path path_for(unsigned kinds)
{
	if (!libgc.alone)
		return PATH_GENERAL;
	if (!kinds)
		return PATH_IDLE;
	if (settings.collect_every || settings.finds_hidden_pointers)
		return PATH_GENERAL;
	if (settings.sample)
		return PATH_SAMPLED;
	if (kinds != KIND_PACKED || wants_finalizers(kinds))
		return PATH_GENERAL;
	return settings.stacks ? PATH_STACKS : PATH_PACKED;
}

static void note_unknown_layout(void)
{
	static char text[320]; /* not on the stack: a fibre's may be small */
	(void)snprintf(
	        text, sizeof text,
	        "The program's libgc %u.%u.%u %s. So the trace lacks the parts of the heap, the "
	        "figures for 'gclife tune', the roots of snapshots, and finalizer cycles.",
	        libgc.version >> 16, libgc.version >> 8 & 0xff, libgc.version & 0xff,
	        libgc.arrays.end ? "is a release whose private layout gclife does not know"
	                         : "has no symbol GC_arrays, where its private variables lie");
	output_write(&RECORD(note, .text = text));
}

/* Needs the records lock. */
static bool open_output(unsigned kinds)
{
	if (output_is_open() && output_kinds() == kinds)
		return true;
	const uint32_t flags =
	        (is_late ? WIRE_START_LATE : 0) | (lineage ? WIRE_START_FORKED : 0) |
	        (settings.heap ? WIRE_START_HEAP : 0U) |
	        (libgc_is_usable() ? 0 : libgc.version << WIRE_START_OLD_LIBGC_SHIFT);
	tracking_forget_losses();
	if (!provider_is_ring())
		provider_ticks()->count++;
	if (!output_open(kinds, flags, wants_finalizers(kinds) ? "finalizer" : "marks",
	                 ledger_next_id())) {
		refused_until = clock_coarse() + REFUSAL_NS;
		return false;
	}
	if (kinds && libgc_is_usable() && !release_has_known_layout())
		note_unknown_layout();
	modules_forget_all();
	site_forget_places();
	upcalls.output_opened();
	return true;
}

bool recording_is_refused(void)
{
	return clock_coarse() < PEEK(refused_until);
}

bool recording_open_output(void)
{
	if (output_is_open())
		return true;
	if (!may_write() || !*provider_switch(RECORD_PROCESS_START) || recording_is_refused())
		return false;
	log_discard_all();
	if (!open_output(enabled_kinds()))
		return false;
	ticker_watch();
	return true;
}

void recording_watch_collections(void)
{
	if (!libgc_is_usable() || self.activity != IN_PROGRAM || PEEK(watches_collections))
		return;
	HOLD(LOCK_CONTROL);
	watches_collections = true;
	collection_hook();
}

void recording_mark_end(uint32_t flags)
{
	log_drain_due((struct deadline){DUE_ALL, NULL});
	headers_read_again();
	if (!(flags & WIRE_END_WITHDRAWN))
		calls_finish();
	output_end(flags | tracking_causes_of_loss(), tracking_lost());
}

/* Needs the records lock. A session that has simply stopped can be told nothing more. */
static void leave_output(void)
{
	if (output_is_open() && provider_asks_to_detach())
		recording_mark_end(WIRE_END_DETACHED);
	output_abandon();
}

/* These three need the control lock. */

static void stop(void)
{
	finalizer_stop();
	{
		HOLD(LOCK_RECORDS);
		if (!interrupted)
			leave_output();
		tracking_set_kinds(0);
		is_late = true;
		ledger_reset(false);
	}
	if (!watches_collections)
		collection_unhook();
}

static void start(unsigned kinds)
{
	if (!roots_exclude_own_memory()) {
		recording_note_miss(WIRE_RECORDING_NO_MAPPING);
		recording_give_up();
		return;
	}
	{
		HOLD(LOCK_RECORDS);
		log_discard_all();
		ledger_reset(kinds & KIND_PLAIN || settings.heap || settings.finds_hidden_pointers);
		if (!open_output(kinds))
			return;
	}
	collection_hook();
	if (settings.heap && libgc_is_usable())
		capture_prepare();
	if (wants_finalizers(kinds))
		finalizer_start();
	tracking_set_kinds(kinds);
}

/* The child of a fork keeps the ledger, because it has inherited our finalizers too. */
static bool resume(unsigned kinds)
{
	HOLD(LOCK_RECORDS);
	return lineage && !is_late && kinds == tracking_kinds() && open_output(kinds);
}

static void switch_to(unsigned kinds)
{
	wiped_on_fork.path = PATH_GENERAL;
	if (tracking_kinds() && !(interrupted && resume(kinds)))
		stop();
	if (kinds && !tracking_kinds())
		start(kinds);
	if (!tracking_kinds())
		is_late = true;
	interrupted = false;
	wiped_on_fork.path = path_for(tracking_kinds());
}

static bool is_settled(unsigned kinds)
{
	return kinds == tracking_kinds() && !PEEK(interrupted) && (kinds || is_late);
}

bool recording_update(void)
{
	if (!LIKELY(PEEK(wiped_on_fork.intact)))
		upcalls.adopt_child();
	recording_find_daemon();
	if (libgc.version && !libgc_is_usable() && !output_is_open()) {
		HOLD(LOCK_RECORDS);
		recording_open_output(); /* so that the trace says what it lacks */
	}
	unsigned kinds = wanted_kinds();
	/* Without a clock that the allocators can read, this spares them the rest of the tick. */
	if (provider_awaits_daemon() && !provider_is_unwanted())
		refused_until = clock_coarse() + 1;
	if (is_settled(kinds))
		return kinds != 0;
	if (recording_is_refused())
		return false;
	HOLD(LOCK_CONTROL);
	kinds = wanted_kinds();
	if (!is_settled(kinds))
		switch_to(kinds);
	return tracking_kinds() != 0;
}

/* Needs the records lock. The next allocation decides how to go on. */
static void interrupt(void)
{
	output_abandon();
	interrupted = true;
	wiped_on_fork.path = PATH_GENERAL;
}

bool recording_flush(void)
{
	HOLD(LOCK_RECORDS);
	if (!output_is_open())
		return false;
	if (!may_write() || enabled_kinds() != output_kinds() ||
	    !(output_kinds() || *provider_switch(RECORD_PROCESS_START))) {
		is_late = true;
		leave_output();
		interrupt();
		return false;
	}
	log_drain_all();
	output_flush();
	calls_flush();
	return true;
}

void recording_finish(uint32_t flags)
{
	HOLD(LOCK_RECORDS);
	recording_mark_end(flags);
	output_abandon();
	ring_close();
	finished = true;
	log_open();
}

void recording_give_up(void)
{
	finished = true;
	wiped_on_fork.path = PATH_GENERAL;
}

void recording_note_miss(enum wire_recording_end cause)
{
	struct ring_head *head = ring_connect();
	if (head)
		head->missed |= cause;
}

void recording_note_bypass(void)
{
	struct ring_head *head = ring_connect();
	if (head)
		head->was_bypassed = true;
	else
		recording_give_up();
}

void recording_forked(enum lineage how)
{
	lineage = lineage == LINEAGE_ADOPTED ? lineage : how;
	is_late = false;
	refused_until = 0;
	log_forked();
	ring_forget();
	ticker_forget();
	interrupt();
	calls_forked();
}
