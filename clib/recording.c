#include "recording.h"

#include "collection.h"
#include "finalizer.h"
#include "ledger.h"
#include "libgc.h"
#include "lock.h"
#include "ticker.h"

/* While only other people's sessions run, ask again whether one is ours after this many calls. */
enum { REFUSAL_PATIENCE = 4096 };

struct recording recording;
static _Atomic uint64_t lost;
static _Atomic bool interrupted; /* the output is closed, though objects may be tracked */
static _Atomic bool finished;
static _Atomic int patience;
static _Atomic bool watches_collections;

void recording_lose(uint64_t count)
{
	atomic_fetch_add(&lost, count);
}

static bool may_write(void)
{
	return provider && !PEEK(finished) && !provider->asks_to_detach();
}

static unsigned enabled_kinds(void)
{
	return may_write() ? provider->kinds() & settings.kinds : 0;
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
	uint32_t flags =
	        (recording.late ? WIRE_START_LATE : 0) | (recording.forked ? WIRE_START_FORKED : 0);
	lost = 0;
	atomic_fetch_add(&ticker_ticks, 1);
	return site_start() &&
	       output_open(kinds, flags, wants_finalizers(kinds) ? "finalizer" : "marks");
}

static bool is_patient(void)
{
	const int left = PEEK(patience);
	if (left > 0)
		POKE(patience, left - 1);
	return left > 0;
}

bool recording_open_output(void)
{
	if (output_is_open())
		return true;
	if (!may_write() || !*provider->switches.process_start || is_patient())
		return false;
	log_discard_all();
	if (!open_output(enabled_kinds())) {
		patience = REFUSAL_PATIENCE;
		return false;
	}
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

/* Needs the records lock. */
static void close_output(uint32_t flags)
{
	log_drain_all();
	if (recording.companion)
		recording.companion->finish();
	output_close(flags, lost);
}

/* Needs the records lock. A session that has simply stopped can be told nothing more. */
static void leave_output(void)
{
	if (output_is_open() && provider->asks_to_detach())
		close_output(WIRE_END_DETACHED);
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

static bool start(unsigned kinds)
{
	{
		HOLD(LOCK_RECORDS);
		log_discard_all();
		ledger_reset(kinds & KIND_PLAIN);
		if (!open_output(kinds))
			return false;
	}
	collection_hook();
	if (wants_finalizers(kinds))
		finalizer_start();
	recording.kinds = kinds;
	return true;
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
	recording.pace = PACE_CAREFUL;
	if (recording.kinds && !(interrupted && resume(kinds)))
		stop();
	if (kinds && !recording.kinds && !start(kinds))
		patience = REFUSAL_PATIENCE;
	if (!recording.kinds)
		recording.late = true;
	interrupted = false;
	recording.pace = pace_for(recording.kinds);
}

static bool is_settled(unsigned kinds)
{
	return kinds == PEEK(recording.kinds) && !PEEK(interrupted) && (kinds || recording.late);
}

bool recording_update(void)
{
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
	recording.pace = PACE_CAREFUL;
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
	close_output(flags);
	finished = true;
}

void recording_forked(void)
{
	recording.forked = true;
	recording.late = false;
	patience = 0;
	log_discard_all();
	interrupt();
	if (recording.companion)
		recording.companion->forked();
}
