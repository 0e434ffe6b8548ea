#include "birth.h"

#include "base/lock.h"
#include "base/process.h"
#include "checks/hidden_pointers.h"
#include "libgc/hazard.h"
#include "objects/finalizer.h"
#include "objects/log.h"
#include "objects/release.h"
#include "objects/sampler.h"
#include "objects/tracking.h"
#include "recording.h"
#include "snapshots/snapshot.h"
#include "stacks/callers.h"
#include "stacks/last_stack.h"
#include "stacks/unloads.h"
#include "stacks/unwinder.h"
#include "start.h"
#include "trace/output.h"

#include <errno.h>

static _Atomic uint64_t bytes_since_forced;
static THREAD_LOCAL GC_oom_func oom_handler;
static THREAD_LOCAL GC_hidden_pointer supplied; /* by that handler, and so no birth of the call's */

static bool is_libgc_at_work(const void *caller, enum entry entry)
{
	/* After a tail call in libgc, the caller seems to be the hook that entered it. */
	if (runtime_contains(caller))
		return true;
	if (libgc_contains(caller))
		return entry == ENTRY_REFILL || self.activity != IN_PROGRAM;
	return self.activity != IN_PROGRAM && neighbour_contains(caller);
}

/* Before the allocation, so that the collection finds no half-made object. */
static void collect_if_due(void)
{
	if (PEEK(bytes_since_forced) < settings.collect_every || self.finalizing ||
	    atomic_exchange(&bytes_since_forced, 0) < settings.collect_every || hazard_of_unasked())
		return;
	snapshot_force_collection();
}

/* On this path a change of sessions is noticed when the log is next not ready. */
static bool only_logs(void)
{
	return path_now() == PATH_PACKED;
}

bool call_enter(struct call *call, const void *caller, const void *frame, enum entry entry)
{
	if (!runtime_start() || is_libgc_at_work(caller, entry))
		return false;
	*call = (struct call){origin_take(caller, frame), self.activity, 0};
	call->origin.is_from_other_allocator = entry != ENTRY_COMMON;
	if (!only_logs() && !lock_is_held() && !recording_update())
		return false;
	if (call->outer == IN_RUNTIME)
		return true;
	self.activity = IN_LIBGC;
	if (call->outer == IN_PROGRAM)
		snapshot_if_asked();
	if (settings.collect_every && call->outer == IN_PROGRAM)
		collect_if_due();
	return true;
}

static const struct site *find_site(const struct origin *origin,
                                    const struct stack_capture *capture, const void *object,
                                    size_t size)
{
	const struct site *site =
	        size >> DETAIL_SIZE_BITS ? NULL : site_find(origin, capture, object, size);
	if (site && site_has_many_types(site))
		log_withhold();
	return site;
}

static uintptr_t batch_flags(const struct site *site, void *object)
{
	return !site_has_many_types(site) ? 0 : GC_NEXT(object) ? TYPING_IN_BATCH : TYPING_FLAGS;
}

enum extent { ONE_OBJECT, ONE_OF_BATCH, WHOLE_BATCH };

static void log_births(const struct call *call, void *object, size_t size, enum extent extent)
{
	const bool interrupts = self.activity == IN_RUNTIME;
	struct origin origin = call->origin;
	struct stack_capture capture;
	capture.depth = 0;
	capture.is_cut = false;
	unloads_catch_up();
	if (settings.stacks)
		unwind_stack_from(&capture, origin.frame, NULL);
	else if (!origin.descriptor)
		callers_find(&origin, &capture);
	HOLD(LOCK_RECORDS);
	const struct site *site = find_site(&origin, &capture, object, size);
	if (site && settings.stacks && !interrupts)
		last_stack_learn(&origin, site);
	if (site && self.large_block)
		output_write(&RECORD(large_block, .site_id = site->number, .size = size));
	self.large_block = false;
	for (; object; object = extent == WHOLE_BATCH ? GC_NEXT(object) : NULL) {
		if (settings.finds_hidden_pointers)
			hidden_pointers_prepare_object(object,
			                               extent ? sizeof(void *) : call->written);
		if (site && interrupts)
			log_bypass((uintptr_t)object, detail_make(site->number, size));
		else if (site && (log_is_ready() || log_prepare()))
			log_append((uintptr_t)object | (extent ? batch_flags(site, object) : 0),
			           detail_make(site->number, size));
		else
			tracking_lose(1, size >> DETAIL_SIZE_BITS || site_is_at_limit()
			                         ? WIRE_END_LOST_PAST_LIMIT
			                         : WIRE_END_LOST_FOR_MEMORY);
	}
	if (!interrupts && (tracking_kinds() & KIND_PLAIN || finalizer_in_use()))
		log_drain_own();
}

static bool track(const struct call *call, void *object, size_t size, enum extent extent)
{
	if (supplied == GC_HIDE_POINTER(object)) {
		supplied = 0;
		return false;
	}
	log_await_opening();
	if (settings.collect_every)
		atomic_fetch_add(&bytes_since_forced, size);
	if ((settings.sample && !sampler_takes(size)) || !recording_update())
		return false;
	log_births(call, object, size, extent);
	return true;
}

/* Without a lock, as the commonest allocators do it. False if more must be done. */
static bool log_at_known_site(const struct origin *origin, void *object, size_t size)
{
	const enum activity activity = self.activity;
	if (!only_logs() || activity == IN_RUNTIME || size >> DETAIL_SIZE_BITS)
		return false;
	activity_enter_runtime();
	const uint32_t site = origin_known_site(origin, SEARCH_ALL);
	const bool is_logged = site != STACK_NO_SITE && log_is_ready();
	if (is_logged)
		log_append((uintptr_t)object, detail_make(site, size));
	atomic_signal_fence(memory_order_seq_cst);
	self.activity = activity;
	return is_logged;
}

void call_birth(const struct call *call, void *object, size_t size)
{
	/* The handler of one of the few signals that cannot be held back. */
	if (lock_is_held())
		tracking_lose(1, WIRE_END_LOST_IN_HANDLER);
	else if ((object = libgc.GC_base(object)) &&
	         !log_at_known_site(&call->origin, object, size) &&
	         track(call, object, size, ONE_OBJECT) && self.activity != IN_RUNTIME)
		finalizer_watch(object);
}

/* They get no finalizers: registering one may collect, and nothing holds a pointer-free batch. */
void call_batch(const struct call *call, void *batch, size_t size)
{
	if (batch && !lock_is_held() && !settings.sample && !settings.collect_every) {
		track(call, batch, size, WHOLE_BATCH);
		return;
	}
	for (void *object = batch; object; object = GC_NEXT(object))
		if (lock_is_held())
			tracking_lose(1, WIRE_END_LOST_IN_HANDLER);
		else
			track(call, object, size, ONE_OF_BATCH);
}

void call_leave(const struct call *call)
{
	self.activity = call->outer;
	self.collecting = false; /* libgc does not say when it gives up a collection */
}

/* The handler is the program's code: it may allocate, exit, throw or jump. */
static void *handle_out_of_memory(size_t size)
{
	const enum activity activity = self.activity;
	const uint64_t moving = self.moving;
	if (lock_is_held()) /* it is our finalizer that found no room */
		return NULL;
	if (moving)
		release_flag_move(moving, false);
	self.moving = 0;
	self.activity = activity == IN_LIBGC ? IN_PROGRAM : activity;
	void *object = oom_handler(size), *base = libgc.GC_base(object);
	self.activity = activity;
	if ((self.moving = moving))
		release_flag_move(moving, true);
	supplied = base && tracking_kinds() && !settings.sample ? GC_HIDE_POINTER(base) : 0;
	log_interrupt();
	return object;
}

GC_oom_func call_wrap_oom_handler(GC_oom_func handler)
{
	oom_handler = handler;
	return handle_out_of_memory;
}
