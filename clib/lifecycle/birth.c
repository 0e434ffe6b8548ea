#include "birth.h"

#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "base/wipe.h"
#include "checks/disabled.h"
#include "checks/hidden_pointers.h"
#include "checks/lock_waits.h"
#include "objects/drain.h"
#include "objects/finalizer.h"
#include "objects/sample_filter.h"
#include "objects/sampler.h"
#include "objects/tracking.h"
#include "objects/warning.h"
#include "out_of_memory.h"
#include "precedence.h"
#include "stacks/unloads.h"
#include "stacks/unwinder.h"
#include "trace/output.h"
#include "watch.h"

static const struct site *find_site(const struct origin *origin,
                                    const struct stack_capture *capture, const void *object,
                                    size_t size)
{
	const struct site *site =
	        size >> DETAIL_SIZE_BITS ? NULL : site_find(origin, capture, object, size);
	if (site && site_has_many_types(site))
		drain_tell_recorder();
	return site;
}

static uintptr_t batch_flags(const struct site *site, void *object)
{
	return !site_has_many_types(site) ? 0 : GC_NEXT(object) ? TYPING_IN_BATCH : TYPING_FLAGS;
}

enum extent { ONE_OBJECT, BATCH_OF_ONE, SAMPLED_BATCH_OF_ONE, ONE_OF_BATCH, WHOLE_BATCH };

/*
 * The program takes the objects of a batch unseen, so the line that asked for the batch is only a
 * sample of the lines that use it.
 */
static void capture_frames(struct origin *origin, enum extent extent, struct stack_capture *capture)
{
	capture->depth = 0;
	capture->is_cut = false;
	capture->label = NULL;
	const bool is_interpreter = lines_capture(origin, extent >= ONE_OF_BATCH, capture);
	if (capture->label)
		return;
	if (settings.stacks)
		unwind_stack_from(capture, origin->frame, NULL);
	else if (!origin->descriptor)
		callers_find(origin, is_interpreter, capture);
}

static __attribute__((noinline)) void log_births(const struct request *request, void *object,
                                                 size_t size, enum extent extent)
{
	const bool interrupts = activity_now() == IN_RUNTIME;
	struct origin origin = request->origin;
	struct stack_capture capture;
	unloads_catch_up();
	capture_frames(&origin, extent, &capture);
	HOLD(LOCK_RECORDS);
	const struct site *site = find_site(&origin, &capture, object, size);
	if (site && settings.stacks && !interrupts && !capture.label)
		last_stack_learn(&origin, site);
	disabled_poll();
	lock_waits_note_birth(site, origin.caller, size);
	if (warning_take_large_block(size) && site)
		output_write(&RECORD(large_block, .site_id = site->number, .size = size));
	for (; object; object = extent == WHOLE_BATCH ? GC_NEXT(object) : NULL) {
		if (settings.finds_hidden_pointers)
			hidden_pointers_prepare_object(object,
			                               extent ? sizeof(void *) : request->written);
		if (settings.sample)
			sample_filter_add((uintptr_t)object);
		if (site && interrupts)
			drain_one_birth((uintptr_t)object, detail_make(site->number, size));
		else if (site && (log_is_ready() || drain_for_room()))
			log_append(own_log.log,
			           (uintptr_t)object | (extent ? batch_flags(site, object) : 0),
			           detail_make(site->number, size));
		else
			tracking_lose(1, size >> DETAIL_SIZE_BITS || site_is_at_limit()
			                         ? WIRE_END_LOST_PAST_LIMIT
			                         : WIRE_END_LOST_FOR_MEMORY);
	}
	if (!interrupts && (tracking_kinds() & KIND_PLAIN || finalizer_in_use()))
		drain_own_log();
}

/*
 * The slow path leaves addresses in its frames. Those of a later collection lie in the same place
 * and have gaps, so an object would outlive that collection only because it was traced.
 */
enum { SLOW_PATH_STACK_BYTES = 3 * 1024 };

static bool track(const struct request *request, void *object, size_t size, enum extent extent)
{
	if (out_of_memory_supplied(object))
		return false;
	precedence_yield();
	log_await_opening();
	request_count_bytes(size);
	if ((settings.sample && extent != SAMPLED_BATCH_OF_ONE && !sampler_takes(size)) ||
	    !watch_update())
		return false;
	log_births(request, object, size, extent);
	wipe_stack(SLOW_PATH_STACK_BYTES);
	return true;
}

/*
 * Logs the birth without a lock, as the fast paths of the hooks do. Returns false, with nothing
 * logged, if the site is not known yet or the birth needs more work than that.
 */
static bool log_at_known_site(const struct origin *origin, uintptr_t address, size_t size)
{
	const enum activity activity = activity_now();
	if (path_now() != PATH_PACKED || activity == IN_RUNTIME || size >> DETAIL_SIZE_BITS)
		return false;
	activity_enter(IN_RUNTIME);
	const uint32_t site = origin_known_site(origin, SEARCH_ALL);
	const bool is_logged = site != STACK_NO_SITE && log_is_ready();
	if (is_logged)
		log_append(own_log.log, address, detail_make(site, size));
	activity_leave(activity);
	return is_logged;
}

void birth_record(const struct request *request, void *object, size_t size)
{
	/* A hook runs under a lock only in the handler of a signal that cannot be held back. */
	if (lock_is_held()) {
		tracking_lose(1, WIRE_END_LOST_IN_HANDLER);
		return;
	}
	void *base = libgc.GC_base(object);
	if (!base || log_at_known_site(&request->origin, (uintptr_t)base, size) ||
	    !track(request, base, size, ONE_OBJECT))
		return;
	if (base != object)
		POKE(sample_filter.has_offsets, true);
	if (activity_now() != IN_RUNTIME)
		finalizer_watch(base);
}

/*
 * The objects of a batch get no finalizers. Registering one may start a collection, and nothing
 * would keep the rest of a pointer-free batch alive during it.
 */
void birth_record_batch(const struct request *request, void *batch, size_t size)
{
	if (batch && !lock_is_held() && !settings.sample && !settings.collect_every) {
		track(request, batch, size, WHOLE_BATCH);
		return;
	}
	for (void *object = batch; object; object = GC_NEXT(object))
		if (lock_is_held())
			tracking_lose(1, WIRE_END_LOST_IN_HANDLER);
		else
			track(request, object, size, ONE_OF_BATCH);
}

void birth_record_from_batch(const struct request *request, void *object, size_t size)
{
	if (!log_at_known_site(&request->origin, (uintptr_t)object | TYPING_FLAGS, size) &&
	    !track(request, object, size, BATCH_OF_ONE) && settings.sample)
		lines_pass_over_slowly(&request->origin);
}

void birth_record_sample(const struct request *request, void *object, size_t size)
{
	track(request, object, size, SAMPLED_BATCH_OF_ONE);
}
