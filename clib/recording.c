#include "recording.h"

#include "births/ticker.h"
#include "deaths/collection.h"
#include "deaths/finalizer.h"
#include "ledger.h"
#include "libgc.h"
#include "lock.h"
#include "process/process.h"
#include "process/signals.h"

/* While only other people's sessions run, ask this often whether one is ours. */
enum { REFUSAL_PATIENCE_NS = 50 * 1000 * 1000 };

struct recording recording;
struct unforked unforked;
static _Atomic uint64_t lost;
static _Atomic bool interrupted; /* the output is closed, though objects may be tracked */
static _Atomic bool finished;
static _Atomic uint64_t patient_until;
static _Atomic bool watches_collections;

void recording_lose(uint64_t count)
{
	atomic_fetch_add(&lost, count);
}

bool recording_has_lost(void)
{
	return lost;
}

static bool may_write(void)
{
	return provider && !PEEK(finished) && !provider->asks_to_detach();
}

static unsigned enabled_kinds(void)
{
	if (!may_write())
		return 0;
	const unsigned kinds = provider->kinds() & settings.kinds;
	return kinds || !recording.has_libgc || !output_is_metered() ? kinds : settings.kinds;
}

static unsigned wanted_kinds(void)
{
	return recording.has_libgc ? enabled_kinds() : 0;
}

static bool wants_finalizers(unsigned kinds)
{
	return settings.deaths == DEATHS_DEFAULT ? kinds == KIND_PLAIN
	                                         : settings.deaths == DEATHS_FINALIZER;
}

static enum pace pace_for(unsigned kinds)
{
	if (!libgc.alone || !provider)
		return PACE_CAREFUL;
	if (!kinds)
		return PACE_IDLE;
	if (settings.collect_every)
		return PACE_CAREFUL;
	if (settings.sample)
		return PACE_SAMPLED;
	if (kinds != KIND_PACKED || wants_finalizers(kinds))
		return PACE_CAREFUL;
	return settings.stacks ? PACE_STACKS : PACE_PACKED;
}

/* Needs the records lock. */
static bool open_output(unsigned kinds)
{
	if (output_is_open() && output_kinds() == kinds)
		return true;
	const uint32_t flags = (recording.late ? WIRE_START_LATE : 0) |
	                       (recording.forked ? WIRE_START_FORKED : 0) |
	                       recording.old_libgc << WIRE_START_OLD_LIBGC_SHIFT;
	lost = 0;
	atomic_fetch_add(&ticker_ticks, 1);
	site_start();
	if (!output_open(kinds, flags, wants_finalizers(kinds) ? "finalizer" : "marks")) {
		patient_until = clock_coarse() + REFUSAL_PATIENCE_NS;
		return false;
	}
	signals_stand_in();
	return true;
}

static bool is_patient(void)
{
	return clock_coarse() < PEEK(patient_until);
}

bool recording_open_output(void)
{
	if (output_is_open())
		return true;
	if (!may_write() || !*provider->switches.process_start || is_patient())
		return false;
	log_discard_all();
	if (!open_output(enabled_kinds()))
		return false;
	ticker_watch();
	return true;
}

void recording_watch_collections(void)
{
	if (!recording.has_libgc || self.activity != IN_PROGRAM || PEEK(watches_collections))
		return;
	HOLD(LOCK_CONTROL);
	watches_collections = true;
	collection_hook();
}

void recording_mark_end(uint32_t flags)
{
	log_drain_all();
	if (recording.companion && !(flags & WIRE_END_WITHDRAWN))
		recording.companion->finish();
	output_end(flags, lost);
}

/* Needs the records lock. A session that has simply stopped can be told nothing more. */
static void leave_output(void)
{
	if (output_is_open() && provider->asks_to_detach())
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
		recording.kinds = 0;
		recording.late = true;
		ledger_reset(false);
	}
	if (!watches_collections)
		collection_unhook();
}

static void start(unsigned kinds)
{
	{
		HOLD(LOCK_RECORDS);
		log_discard_all();
		ledger_reset(kinds & KIND_PLAIN);
		if (!open_output(kinds))
			return;
	}
	collection_hook();
	if (wants_finalizers(kinds))
		finalizer_start();
	recording.kinds = kinds;
}

/* The child of a fork keeps the ledger, because it has inherited our finalizers too. */
static bool resume(unsigned kinds)
{
	HOLD(LOCK_RECORDS);
	return recording.forked && !recording.late && kinds == recording.kinds &&
	       open_output(kinds);
}

static void switch_to(unsigned kinds)
{
	unforked.pace = PACE_CAREFUL;
	if (recording.kinds && !(interrupted && resume(kinds)))
		stop();
	if (kinds && !recording.kinds)
		start(kinds);
	if (!recording.kinds)
		recording.late = true;
	interrupted = false;
	unforked.pace = pace_for(recording.kinds);
}

static bool is_settled(unsigned kinds)
{
	return kinds == PEEK(recording.kinds) && !PEEK(interrupted) && (kinds || recording.late);
}

bool recording_update(void)
{
	if (!LIKELY(PEEK(unforked.intact)))
		process_adopt();
	if (recording.old_libgc && !output_is_open()) {
		HOLD(LOCK_RECORDS);
		recording_open_output(); /* so that the trace says what it lacks */
	}
	unsigned kinds = wanted_kinds();
	if (is_settled(kinds))
		return kinds != 0;
	if (is_patient())
		return false;
	HOLD(LOCK_CONTROL);
	kinds = wanted_kinds();
	if (!is_settled(kinds))
		switch_to(kinds);
	return recording.kinds != 0;
}

/* Needs the records lock. The next allocation decides how to go on. */
static void interrupt(void)
{
	output_abandon();
	interrupted = true;
	unforked.pace = PACE_CAREFUL;
}

bool recording_flush(void)
{
	HOLD(LOCK_RECORDS);
	if (!output_is_open())
		return false;
	if (!may_write() || enabled_kinds() != output_kinds() ||
	    !(output_kinds() || *provider->switches.process_start)) {
		recording.late = true;
		leave_output();
		interrupt();
		return false;
	}
	log_drain_all();
	output_flush();
	if (recording.companion)
		recording.companion->flush();
	return true;
}

void recording_finish(uint32_t flags)
{
	HOLD(LOCK_RECORDS);
	recording_mark_end(flags);
	output_abandon();
	finished = true;
}

void recording_give_up(void)
{
	finished = true;
	unforked.pace = PACE_CAREFUL;
}

void recording_forked(void)
{
	recording.forked = true;
	recording.late = false;
	patient_until = 0;
	log_discard_all();
	interrupt();
	if (recording.companion)
		recording.companion->forked();
}
