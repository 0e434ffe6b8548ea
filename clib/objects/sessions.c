#include "sessions.h"

#include "base/settings.h"
#include "ledger.h"
#include "libgc/releases.h"
#include "log.h"
#include "site.h"
#include "trace/modules.h"
#include "trace/ring_writer.h"
#include "tracking.h"

#include <stdio.h>

static _Atomic bool is_late, finished;
static enum lineage lineage;

bool sessions_know_all(void)
{
	return !is_late && !settings.sample;
}

enum lineage sessions_lineage(void)
{
	return lineage;
}

bool sessions_may_be_written(void)
{
	return !PEEK(finished) && !provider_asks_to_detach();
}

unsigned sessions_kinds(void)
{
	if (!sessions_may_be_written())
		return 0;
	const bool takes_plain =
	        provider_takes(RECORD_INSTANCE) || provider_takes(RECORD_DESTROY) ||
	        provider_takes(RECORD_NIT_INSTANCE) || provider_takes(RECORD_NIT_DESTROY);
	const unsigned kinds = ((provider_takes(RECORD_PACKED) ? KIND_PACKED : 0U) |
	                        (takes_plain ? KIND_PLAIN : 0U)) &
	                       settings.kinds;
	return kinds || !libgc_is_usable() || !output_is_metered() ? kinds : settings.kinds;
}

bool sessions_want_finalizers(unsigned kinds)
{
	return settings.deaths == DEATHS_DEFAULT ? kinds == KIND_PLAIN
	                                         : settings.deaths == DEATHS_FINALIZER;
}

static void note_unknown_layout(void)
{
	static char text[320]; /* static, because a fiber's stack may be small */
	(void)snprintf(
	        text, sizeof text,
	        "The program's libgc %u.%u.%u %s. So the trace lacks the parts of the heap, the "
	        "figures for 'gclife tune', the roots of snapshots, and finalizer cycles.",
	        libgc.version >> 16, libgc.version >> 8 & 0xff, libgc.version & 0xff,
	        libgc.arrays.end ? "is a release whose private layout gclife does not know"
	                         : "has no symbol GC_arrays, where its private variables lie");
	output_write(&RECORD(note, .text = text));
}

bool sessions_open(unsigned kinds)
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
	if (!output_open(kinds, flags, sessions_want_finalizers(kinds) ? "finalizer" : "marks",
	                 ledger_next_id())) {
		provider_refused_until = clock_coarse() + PROVIDER_REFUSAL_NS;
		return false;
	}
	if (kinds && libgc_is_usable() && !release_has_known_layout())
		note_unknown_layout();
	modules_forget_all();
	site_forget_places();
	return true;
}

bool sessions_have_refused(void)
{
	return provider_is_refused_at(clock_coarse());
}

bool sessions_open_for_calls(void)
{
	if (output_is_open())
		return true;
	if (!sessions_may_be_written() || !*provider_switch(RECORD_PROCESS_START) ||
	    sessions_have_refused())
		return false;
	log_discard_all();
	return sessions_open(sessions_kinds());
}

void sessions_note_miss(enum wire_recording_end cause)
{
	struct ring_head *head = ring_connect();
	if (head)
		head->missed |= cause;
}

void sessions_refuse_for_this_tick(void)
{
	provider_refused_until = clock_coarse() + 1;
}

bool sessions_joined_late(void)
{
	return is_late;
}

void sessions_note_untracked(void)
{
	is_late = true;
}

void sessions_leave_for_good(void)
{
	finished = true;
}

void sessions_forked(enum lineage how)
{
	lineage = lineage == LINEAGE_ADOPTED ? lineage : how;
	is_late = false;
	provider_refused_until = 0;
}
