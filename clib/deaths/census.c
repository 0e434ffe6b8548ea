#include "census.h"

#include "collection.h"
#include "finalizer.h"
#include "heap/capture.h"
#include "ledger.h"
#include "libgc.h"
#include "lock.h"
#include "process/interruption.h"
#include "recording.h"
#include "roots.h"

#include <gnu/libc-version.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { STALE_STACK_BYTES = 16 * 1024, START_CODE_BYTES = 128 };

extern void *__libc_stack_end;

static _Atomic bool unprepared_for_fork;

HOOK(void, GC_set_handle_fork, (int value))
{
	runtime_start();
	unprepared_for_fork = value == 0;
	libgc.GC_set_handle_fork(value);
}

/* Under libgc's lock. It runs twice if an incremental collection had to be finished first. */
static void read_marks(void)
{
	HOLD(LOCK_RECORDS);
	log_drain_all();
	size_t count;
	uintptr_t *entries = ledger_entries(&count);
	for (uintptr_t *entry = entries; entry < entries + count; entry++) {
		*entry &= ~(uintptr_t)LEDGER_UNREACHED;
		void *object = ledger_address(*entry);
		if (!object || *entry & LEDGER_MOVING || libgc.GC_is_marked(object))
			continue;
		*entry |= LEDGER_UNREACHED;
		libgc.GC_set_mark_bit(object);
	}
}

/* Whether all that is left of the stack is the C library on its way out. */
static bool main_has_returned(const struct stack_capture *stack)
{
	const struct span libc = module_span(gnu_get_libc_version());
	const struct span loader = module_span((const void *)_r_debug.r_brk);
	/* The innermost frame is the provider's destructor, and the outermost is _start. */
	uint32_t i = 1;
	while (i < stack->depth && (span_contains(libc, (const void *)stack->frames[i]) ||
	                            span_contains(loader, (const void *)stack->frames[i])))
		i++;
	return i + 1 == stack->depth && stack->frames[i] - getauxval(AT_ENTRY) < START_CODE_BYTES;
}

static bool is_possible(const struct stack_capture *stack)
{
	/* An exit from a signal handler or a callback may find libgc's lock held by this thread. */
	if (self.activity != IN_PROGRAM || self.collecting || signal_interrupted_libgc(stack))
		return false;
	if (!libgc.GC_is_init_called()) /* after GC_deinit */
		return false;
	/* libgc would signal threads that the child does not have. */
	if (recording.forked && unprepared_for_fork)
		return false;
	/* Untracked objects are not marked again, and reclaiming them would call the program. */
	return !((recording.late || settings.sample) && finalizer_has_disclaimers());
}

static void silence_callbacks(void)
{
	libgc.GC_set_start_callback(NULL);
	libgc.GC_set_on_heap_resize(NULL);
	libgc.GC_set_warn_proc(libgc.GC_ignore_warn_proc);
	if (libgc.GC_set_on_thread_event)
		libgc.GC_set_on_thread_event(NULL);
}

static void register_this_thread(void)
{
	struct GC_stack_base base;
	if (!libgc.GC_thread_is_registered || libgc.GC_thread_is_registered() ||
	    libgc.GC_get_stack_base(&base) != GC_SUCCESS)
		return;
	libgc.GC_allow_register_threads();
	libgc.GC_register_my_thread(&base);
}

static bool ends_this_stack(const void *bottom)
{
	const uintptr_t here = (uintptr_t)&bottom & -(uintptr_t)getpagesize();
	return here < (uintptr_t)bottom &&
	       msync((void *)here, (uintptr_t)bottom - here, MS_ASYNC) == 0;
}

uintptr_t census_stack_bottom(void)
{
	struct GC_stack_base base;
	libgc.GC_get_my_stackbottom(&base);
	return ends_this_stack(base.mem_base) ? (uintptr_t)base.mem_base : 0;
}

static void *set_stack_bottom(void *base)
{
	libgc.GC_set_stackbottom(NULL, base);
	return NULL;
}

/*
 * Crystal's execution contexts tell libgc of a fibre's stack only within a collection. So libgc may
 * still have a fibre's bottom when the program is back on the main stack.
 */
static bool return_to_main_stack(void)
{
	if (!ends_this_stack(__libc_stack_end))
		return false;
	libgc.GC_call_with_alloc_lock(set_stack_bottom,
	                              &(struct GC_stack_base){.mem_base = __libc_stack_end});
	return true;
}

/* The collector's frames must not inherit addresses that earlier calls left on the stack. */
static __attribute__((noinline)) void wipe_stack(void)
{
	char stale[STALE_STACK_BYTES];
	explicit_bzero(stale, sizeof stale);
}

struct census {
	bool main_returned, collected;
	struct collection collection;
};

/* After main has returned, the stack holds nothing of the program's, and is not a root. */
static __attribute__((noinline)) void collect(void *data)
{
	struct census *census = data;
	struct GC_stack_base here = {.mem_base = &here};
	if (census->main_returned)
		libgc.GC_call_with_alloc_lock(set_stack_bottom, &here);
	wipe_stack();
	census->collected = collection_run_unseen(read_marks, &census->collection);
}

uint32_t census_mark(bool may_go_on, struct collection *collection)
{
	static struct stack_capture
	        stack; /* not on the stack, where what it leaves unset is a root */
	unwind_stack(&stack);
	if (!is_possible(&stack))
		return WIRE_END_NO_CENSUS;
	if (collection_missed_any())
		return WIRE_END_NO_CENSUS | WIRE_END_MISSED_COLLECTIONS;
	register_this_thread();
	if (!census_stack_bottom() && (may_go_on || !return_to_main_stack()))
		return WIRE_END_NO_CENSUS;
	uint32_t flags = finalizer_freeze();
	silence_callbacks();
	if (!may_go_on) /* this cannot be undone */
		roots_exclude_mmap_hint();
	struct census census = {.main_returned = main_has_returned(&stack)};
	if (settings.heap)
		capture_during(collect, &census,
		               census.main_returned ? MOMENT_AFTER_MAIN : MOMENT_EXIT);
	else
		collect(&census);
	*collection = census.collection;
	return flags | (census.collected ? 0 : WIRE_END_NO_CENSUS);
}

void census_report(struct collection *collection)
{
	collection->census = true;
	output_collection(collection);
	ledger_sweep_unreached(output_died);
}

uint32_t census_take(bool may_go_on)
{
	static struct collection collection;
	const uint32_t flags = census_mark(may_go_on, &collection);
	if (!(flags & WIRE_END_NO_CENSUS)) {
		HOLD(LOCK_RECORDS);
		census_report(&collection);
	}
	return flags;
}
