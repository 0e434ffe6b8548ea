#include "stack_frames.h"

#include "base/libc.h"
#include "base/process.h"
#include "format/ticks.h"
#include "libgc/libgc.h"
#include "outlet.h"
#include "stacks/unwinder.h"

#include <gnu/libc-version.h>

enum { MOST_THREADS = 256, MOST_FRAMES = 250, PATIENCE_MS = 200 };

struct walked {
	_Atomic uint32_t round; /* the snapshot that this walk is for; written last */
	uint32_t depth;
	struct {
		uintptr_t start, address; /* the frame's start, and its return address */
	} frames[MOST_FRAMES];
};

/* An array of struct walked. It is never released, because a thread may write to it late. */
static struct region stacks;
static _Atomic uint32_t round_now, claimed, awaited;
static struct sigaction suspend_action; /* libgc's own handler */
static bool is_watching;

static bool visit(const struct visited_frame *frame, void *data)
{
	struct walked *stack = data;
	stack->frames[stack->depth].start = frame->stack;
	stack->frames[stack->depth].address = frame->address;
	return ++stack->depth < MOST_FRAMES;
}

/* Walks this thread's stack, or with a `start`, that of a thread which is blocked there. */
static void walk(uint32_t round, uintptr_t instruction, uintptr_t start)
{
	const uint32_t index = claimed++;
	if (index >= MOST_THREADS || !stacks.start)
		return;
	struct walked *stack = (struct walked *)stacks.start + index;
	stack->depth = 0;
	if (start)
		unwind_visit_from(instruction, start, visit, stack);
	else
		unwind_visit(visit, stack);
	stack->round = round;
}

bool stack_frames_is_system(const void *code)
{
	return span_contains(module_span(gnu_get_libc_version()), code) || libgc_contains(code) ||
	       runtime_contains(code);
}

/*
 * Wraps libgc's handler for the suspend signal, which returns when the thread may resume. The
 * thread walks its stack only if it was interrupted in libc, libgc or the runtime. In other code,
 * such as a switch between fibers, the unwind tables may be wrong.
 */
static void on_suspend(int signal, siginfo_t *info, void *context)
{
	const uint32_t before = round_now;
	suspend_action.sa_sigaction(signal, info, context);
	const int error = errno;
	if (round_now == before + 1 && stack_frames_is_system(processor_instruction(context)))
		walk(before + 1, 0, 0);
	if (round_now == before + 1 && --awaited == 0)
		futex_wake(&awaited);
	errno = error;
}

void stack_frames_watch(void)
{
	struct sigaction action;
	is_watching = false;
	if (process_is_sandboxed() ||
	    libc()->sigaction(libgc.GC_get_suspend_signal(), NULL, &action) != 0 ||
	    !libgc_contains((const void *)action.sa_handler))
		return;
	suspend_action = action;
	action.sa_sigaction = on_suspend;
	action.sa_flags |= SA_SIGINFO;
	is_watching = libc()->sigaction(libgc.GC_get_suspend_signal(), &action, NULL) == 0;
}

void stack_frames_unwatch(void)
{
	if (is_watching)
		libc()->sigaction(libgc.GC_get_suspend_signal(), &suspend_action, NULL);
}

void stack_frames_ask(size_t threads)
{
	claimed = 0;
	if (!region_reserve(&stacks, MOST_THREADS * sizeof(struct walked)))
		return;
	awaited = is_watching ? (uint32_t)threads : 0;
	walk(++round_now, 0, 0);
}

void stack_frames_add(uintptr_t instruction, uintptr_t stack)
{
	walk(round_now, instruction, stack);
}

void stack_frames_await(void)
{
	const int error = errno;
	for (int waits = 0; waits < PATIENCE_MS && (int32_t)awaited > 0; waits++)
		futex_wait(&awaited, awaited, 1);
	errno = error;
}

void stack_frames_put(struct spool *spool)
{
	spool_begin(spool, HEAP_FRAMES);
	for (uint32_t i = 0; i < claimed && i < MOST_THREADS; i++) {
		const struct walked *stack = (const struct walked *)stacks.start + i;
		for (uint32_t at = 0; stack->round == round_now && at + 1 < stack->depth; at++) {
			const uintptr_t start = stack->frames[at].start,
			                end = stack->frames[at + 1].start;
			const void *code = (const void *)stack->frames[at].address;
			if (end <= start || stack_frames_is_system(code) || !module_span(code).end)
				continue;
			outlet_module(code);
			spool_advance(spool);
			spool_put(spool, start);
			spool_put(spool, end - start);
			spool_put(spool, (uintptr_t)code);
		}
	}
}
