#include "other_threads.h"

#include "base/mappings.h"
#include "base/tasks.h"
#include "base/threads.h"
#include "kernel.h"
#include "libgc/peek.h"
#include "stack_frames.h"
#include "stacks/unwinder.h"
#include "trace/provider.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

enum {
	POLL_NS = 200 * 1000,
	MOST_POLLS = 1000,
	/* A thread that uses this much processor time without blocking is not allocating. */
	BUSY_NS = 2 * 1000 * 1000,
	/* A stand-in's frames go below the thread's own. Some of them are as large as a ucontext_t.
	 */
	STAND_IN_BYTES = 4096 + sizeof(ucontext_t),
	DEEPEST_STACK = 8 << 20,
};

extern void *__libc_stack_end;

struct other {
	uint32_t id;
	char name[TASK_NAME_SIZE];
	uintptr_t storage; /* its thread pointer */
	struct task_place place;
	uint64_t work; /* its processor time when `place` was read */
	bool has_allocated;
	bool is_registered; /* with libgc; only the copy finds this out */
};

static struct {
	struct region all;
	size_t count;
	uint32_t own_id, process_id;
	char own_name[TASK_NAME_SIZE];
	bool saw_self, failed;
} others;

#define FOR_EACH_OTHER(item)                                                                       \
	for (struct other *item = others.all.start;                                                \
	     item && item < (struct other *)others.all.start + others.count; item++)

/* glibc gives the kernel a list that lies at the same distance from each thread's pointer. */
static uintptr_t storage_of(uint32_t id)
{
	uintptr_t own = 0, other = 0;
	size_t size;
	kernel_call(SYS_get_robust_list, 0, &own, &size);
	kernel_call(SYS_get_robust_list, id, &other, &size);
	return own && other ? other - own + (uintptr_t)__builtin_thread_pointer() : 0;
}

static pthread_t handle_of(const struct other *other)
{
	return other->storage + (pthread_self() - (uintptr_t)__builtin_thread_pointer());
}

static bool add(uint32_t id, __attribute__((unused)) void *unused)
{
	others.saw_self |= id == others.own_id;
	if (id == others.own_id)
		return false;
	if ((others.failed =
	             !region_reserve(&others.all, (others.count + 1) * sizeof(struct other))))
		return true;
	struct other *other = (struct other *)others.all.start + others.count++;
	*other = (struct other){id, .storage = storage_of(id), .work = task_work(id)};
	task_name(id, other->name);
	FOR_EACH_THREAD (thread)
		other->has_allocated |= thread->id == id;
	return false;
}

/* `polls` is shared by all threads, which have been on their way to a lock for equally long. */
static void locate(struct other *other, unsigned *polls)
{
	for (const uint64_t first_work = other->work;; ++*polls) {
		other->work = task_work(other->id);
		other->place = task_place(other->id);
		if (other->place.state != TASK_RUNNING || !other->has_allocated ||
		    other->work - first_work > BUSY_NS || *polls >= MOST_POLLS)
			return;
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
	}
}

bool other_threads_find(void)
{
	others.count = 0;
	others.saw_self = others.failed = false;
	others.own_id = (uint32_t)gettid();
	others.process_id = (uint32_t)getpid();
	task_name(others.own_id, others.own_name);
	if (__libc_single_threaded || !libgc.GC_thread_is_registered)
		return true;
	/* This sends each thread's next allocation down the path that takes the records lock. */
	provider_ticks()->count++;
	/* A /proc of another pid namespace has other ids. */
	if (!tasks_visit(add, NULL) || others.failed || !others.saw_self)
		return false;
	unsigned polls = 0;
	FOR_EACH_OTHER(other)
	locate(other, &polls);
	return true;
}

bool other_threads_are_busy(void)
{
	FOR_EACH_OTHER(other)
	if (other->has_allocated && !other->place.stack)
		return true;
	return false;
}

/* A thread that wakes now and then is usually found in the same call again. */
bool other_threads_have_moved(void)
{
	FOR_EACH_OTHER(other)
	{
		if (!other->has_allocated || task_work(other->id) == other->work)
			continue;
		const struct task_place now = task_place(other->id);
		if (now.stack != other->place.stack || now.instruction != other->place.instruction)
			return true;
	}
	return false;
}

/* The return address of every function that GC_do_blocking() calls. */
static uintptr_t blocking_call;

static void *learn_blocking_call(void *unused)
{
	blocking_call = (uintptr_t)CALLER;
	return unused;
}

/* What a walk of a blocked thread's stack has shown. */
struct inspection {
	uint64_t known;         /* the registers whose values were known in the last frame */
	bool was_in_program;    /* the last frame was the program's own */
	bool has_lost_register; /* the program uses a register whose value is not on the stack */
	bool has_met_libgc, is_blocking;
};

/* A function that saves its caller's value of a register has a value of its own in it. */
static bool inspect_frame(const struct visited_frame *frame, void *data)
{
	struct inspection *seen = data;
	seen->has_lost_register |=
	        seen->was_in_program && frame->known & ~seen->known & PROCESSOR_CALLEE_SAVED;
	seen->known = frame->known;
	seen->was_in_program = !stack_frames_is_system((const void *)frame->address);
	seen->is_blocking = !seen->has_met_libgc && frame->address == blocking_call;
	seen->has_met_libgc |= libgc_contains((const void *)frame->address);
	return !seen->is_blocking;
}

static struct inspection inspect(const struct task_place *place)
{
	struct inspection seen = {.has_lost_register = place->state != TASK_IN_SYSTEM_CALL};
	if (place->stack &&
	    !unwind_visit_from(place->instruction, place->stack, inspect_frame, &seen))
		seen.has_lost_register |= (~seen.known & PROCESSOR_CALLEE_SAVED) != 0;
	return seen;
}

static bool has_top(const struct mapping *mapping, void *data)
{
	struct span *stack = data;
	stack->start = mapping->span.start;
	return span_contains(mapping->span, (const void *)stack->end);
}

/* Returns the lowest address that a running thread has ever used on its stack, or 0. */
static uintptr_t lowest_used(const struct other *other)
{
	struct span stack = {0, other->id == others.process_id ? (uintptr_t)__libc_stack_end
	                                                       : other->storage};
	if (!mappings_find(has_top, &stack))
		return 0;
	/* Since glibc 2.42 the guard page may lie within the mapping, which may have other stacks
	 * too. */
	uintptr_t at = stack.end & -(uintptr_t)PEEK_PAGE;
	while (at > stack.start && stack.end - at < DEEPEST_STACK &&
	       peek(at - PEEK_PAGE, &(char){0}, 1))
		at -= PEEK_PAGE;
	at += STAND_IN_BYTES;
	while (at < stack.end && !*(const uintptr_t *)at)
		at += HEAP_WORD;
	return at;
}

static _Noreturn void *end_thread(__attribute__((unused)) void *unused)
{
	for (;;)
		kernel_call(SYS_exit, 0);
}

static int ask_if_registered(void *data)
{
	struct other *other = data;
	other->is_registered = libgc.GC_thread_is_registered();
	return 0;
}

/* libgc notes the stack pointer of a thread that enters a blocking call, and never signals it. */
static int block_for_ever(__attribute__((unused)) void *unused)
{
	libgc.GC_do_blocking(end_thread, NULL);
	return 0;
}

/* Runs a function in a stand-in, a thread that libgc takes for `other`, and waits for its end. */
static bool run_as(struct other *other, int (*function)(void *), uintptr_t stack)
{
	return clone(function, (void *)(stack & -(uintptr_t)16),
	             CLONE_VM | CLONE_SIGHAND | CLONE_THREAD | CLONE_SETTLS | CLONE_VFORK, other,
	             NULL, (void *)other->storage) > 0;
}

/* Clears the stale words that would show between the stand-in's own, as far as the stack goes. */
static void wipe_below(uintptr_t stack)
{
	for (uintptr_t at = stack & -(uintptr_t)HEAP_WORD; stack - at < STAND_IN_BYTES;) {
		at -= HEAP_WORD;
		if ((at + HEAP_WORD) % PEEK_PAGE == 0 && !peek(at, &(char){0}, 1))
			return;
		*(uintptr_t *)at = 0;
	}
}

/* glibc's record of a thread has its id, which proves that the thread pointer is right. */
static bool has_right_storage(const struct other *other)
{
	return other->storage && peek(handle_of(other), &(char){0}, 1) &&
	       task_id_of(handle_of(other)) == other->id;
}

static bool tell_of(struct other *other)
{
	static _Alignas(16) char spare_stack[32 * 1024];
	if (!has_right_storage(other))
		return !other->has_allocated;
	if (!run_as(other, ask_if_registered, (uintptr_t)spare_stack + sizeof spare_stack))
		return false;
	if (!other->is_registered)
		return true;
	const struct inspection seen = inspect(&other->place);
	if (seen.is_blocking)
		return true;
	const uintptr_t stack =
	        other->place.stack ? other->place.stack - PROCESSOR_RED_ZONE : lowest_used(other);
	if (stack)
		wipe_below(stack);
	return stack && run_as(other, block_for_ever, stack) && !seen.has_lost_register;
}

bool other_threads_tell_libgc(void)
{
	if (!others.count)
		return true;
	if (!libgc.GC_do_blocking)
		return false;
	libgc.GC_do_blocking(learn_blocking_call, NULL);
	bool is_exact = true;
	FOR_EACH_OTHER(other)
	is_exact &= tell_of(other);
	return is_exact;
}

void other_threads_name(struct ranges *ranges)
{
	ranges->own_id = others.own_id;
	ranges->process_id = others.process_id;
	ranges_note_thread(ranges, pthread_self(), others.own_name);
	FOR_EACH_OTHER(other)
	if (other->is_registered)
		ranges_note_thread(ranges, handle_of(other), other->name);
}

void other_threads_list_frames(void)
{
	FOR_EACH_OTHER(other)
	if (other->is_registered && other->place.stack)
		stack_frames_add(other->place.instruction, other->place.stack);
}
