/*
 * The hooks on libgc's allocators of batches. An interpreter whose lines are read gets its objects
 * one at a time (see libgc/batches.h), or with --sample as many as come before the next sample. Any
 * other caller gets the whole batch.
 */
#include "base/activity.h"
#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "hook.h"
#include "libgc/batches.h"
#include "libgc/free_lists.h"
#include "lifecycle/birth.h"
#include "objects/log.h"
#include "objects/sampler.h"
#include "trace/provider.h"

static inline void ask_libgc(size_t size, int kind, void **batch)
{
	if (kind == BATCH_OF_MALLOC_MANY)
		*batch = libgc.GC_malloc_many(size);
	else
		libgc.GC_generic_malloc_many(size, kind, batch);
}

/* The fast path. Returns null, with nothing changed, unless an object is kept and its site known.
 */
static inline __attribute__((always_inline)) void *take_kept(size_t size, int kind,
                                                             const void *caller, const void *frame)
{
	const enum path path = path_now();
	if (!LIKELY(batches_own && activity_now() == IN_PROGRAM &&
	            (path == PATH_PACKED || path == PATH_STACKS || path == PATH_SAMPLED)))
		return NULL;
	void *object = NULL;
	activity_enter(IN_RUNTIME);
	if (LIKELY(path != PATH_SAMPLED)) {
		const uint32_t site = lines_known_site(caller, frame);
		if (LIKELY(site < LINES_NONE && log_is_ready() &&
		           (object = batches_take(size, kind))))
			log_append(own_log.log, (uintptr_t)object | TYPING_FLAGS,
			           detail_make(site, size));
	} else if (sampler_bytes_left > sampler_weight(size) && lines_pass_over(caller, frame) &&
	           (object = batches_take(size, kind))) {
		sampler_passes_over(size);
	}
	activity_leave(IN_PROGRAM);
	return object;
}

/* Call this between request_enter() and request_leave(). */
static bool is_taken_singly(const struct request *request)
{
	if (request->outer != IN_PROGRAM || lock_is_held() || !lines_are_read(&request->origin))
		return false;
	if (batches_own)
		return true;
	HOLD(LOCK_RECORDS);
	return batches_adopt();
}

/*
 * Each list is sampled apart from the thread's other allocations. With one count for both, whatever
 * the thread allocated next would take the sample that the objects here have stopped short of.
 */
static void sample_or_lengthen(struct request *request, size_t size, int kind, void *batch)
{
	int64_t *gap = &batches_own->gaps[kind][size / sizeof(void *)];
	const int64_t weight = sampler_weight(size), left = *gap ? *gap : sampler_draw_gap();
	if (left > weight) {
		const size_t more =
		        batches_take_more(size, kind, batch, (size_t)((left - 1) / weight - 1));
		*gap = left - (int64_t)(1 + more) * weight;
	} else {
		*gap = sampler_draw_gap();
		birth_record_sample(request, batch, size);
	}
}

static void take_singly(struct request *request, size_t size, int kind, void **batch)
{
	if (!(*batch = batches_take(size, kind))) {
		ask_libgc(size, kind, batch);
		if (*batch)
			batches_keep(size, kind, *batch);
	}
	if (*batch && settings.sample && kind != GC_I_PTRFREE && !lines_follow_allocations())
		sample_or_lengthen(request, size, kind, *batch);
	else if (*batch)
		birth_record_from_batch(request, *batch, size);
}

static inline bool is_idle(void)
{
	if (path_now() != PATH_IDLE || !provider_is_unwanted())
		return false;
	origin_forget();
	return true;
}

HOOK(void *, GC_malloc_many, (size_t size))
{
	const bool can_keep = batches_can_keep(size, BATCH_OF_MALLOC_MANY);
	void *batch = can_keep ? take_kept(size, BATCH_OF_MALLOC_MANY, CALLER, FRAME) : NULL;
	struct request request;
	if (batch)
		return batch;
	if (!request_enter(&request, CALLER, FRAME, ENTRY_PUBLIC))
		return libgc.GC_malloc_many(size);
	if (can_keep && is_taken_singly(&request))
		take_singly(&request, size, BATCH_OF_MALLOC_MANY, &batch);
	else
		birth_record_batch(&request, batch = libgc.GC_malloc_many(size), size);
	request_leave(&request);
	return batch;
}

static inline bool can_keep_kind(size_t size, int kind)
{
	return kind != BATCH_OF_MALLOC_MANY && batches_can_keep(size, kind);
}

static __attribute__((noinline)) void fill(size_t size, int kind, void **batch, const void *caller,
                                           const void *frame)
{
	struct request request;
	if (!LIKELY(free_lists.was_sought) && libgc_contains(caller))
		free_lists_learn(size, kind, batch);
	if (request_is_nested(caller) || is_idle() ||
	    !request_enter(&request, caller, frame, ENTRY_REFILL)) {
		libgc.GC_generic_malloc_many(size, kind, batch);
		return;
	}
	if (can_keep_kind(size, kind) && is_taken_singly(&request)) {
		take_singly(&request, size, kind, batch);
	} else {
		libgc.GC_generic_malloc_many(size, kind, batch);
		birth_record_batch(&request, *batch, size);
	}
	request_leave(&request);
}

HOOK(void, GC_generic_malloc_many, (size_t size, int kind, void **batch))
{
	void *object = can_keep_kind(size, kind) ? take_kept(size, kind, CALLER, FRAME) : NULL;
	if (LIKELY(object))
		*batch = object;
	else
		fill(size, kind, batch, CALLER, FRAME);
	/* This is no tail call, because fill() walks the stack from this frame. */
	atomic_signal_fence(memory_order_seq_cst);
}
