/*
 * The functions that a breakpoint calls at a function's entry and return. gclife.h has the other
 * side, which is compiled into the program.
 */
#include "calls/bare_calls.h"
#include "calls/call_output.h"
#include "calls/call_state.h"
#include "lifecycle/fork.h"
#include "lifecycle/watch.h"

#include <stdarg.h>

enum { SORT_BITS = 4, SORTS_SHIFT = 32 };

_Static_assert((int)GCLIFE_SIGNED == GCLIFE_IS_SIGNED &&
                       (int)GCLIFE_UNSIGNED == GCLIFE_IS_UNSIGNED &&
                       (int)GCLIFE_REAL == GCLIFE_IS_REAL &&
                       (int)GCLIFE_POINTER == GCLIFE_IS_POINTER,
               "the two headers agree");

EXPORT struct gclife_entry gclife_enter(gclife_word what, void *stack, void *caller,
                                        gclife_code code, ...);
EXPORT void gclife_leave(gclife_word ticket, unsigned sort, gclife_word result);

/*
 * Handles the two cheapest cases, and returns true if nothing is left to do. One is the call that a
 * function makes to itself in order to report its return. The other is a plain count.
 */
static inline bool is_settled(struct call_state *thread, const struct function *function,
                              unsigned kinds, uintptr_t stack, const void *caller)
{
	struct frame *top = frames_top(thread);
	if (top && top->pending && top->function == function) {
		top->extra += top->body > stack ? top->body - stack : 0;
		top->body = stack;
		top->caller = caller;
		top->pending = false;
		return true;
	}
	if (kinds != GCLIFE_COUNT || function->number >= thread->ready)
		return !kinds;
	call_state_slot(thread, function->number)->now.counted++;
	return true;
}

struct gclife_entry gclife_enter(gclife_word what, void *stack, void *caller, gclife_code code, ...)
{
	/* The function's number is 0 if its breakpoint was cleared a moment ago. */
	if (!(uint32_t)what)
		return (struct gclife_entry){0};
	fork_notice();
	atomic_thread_fence(memory_order_acquire);
	struct function *function = functions[(uint32_t)what];
	const unsigned kinds = atomic_load_explicit(&function->active, memory_order_acquire);
	struct call_state *thread = own_calls.state;
	if (LIKELY(thread && !thread->busy)) {
		thread->busy = (uintptr_t)stack;
		atomic_signal_fence(memory_order_seq_cst);
		const bool settled = is_settled(thread, function, kinds, (uintptr_t)stack, caller);
		const uint64_t ticket =
		        !settled && kinds == GCLIFE_TRACE &&
		                        bare_enter(thread, function, (uintptr_t)stack, caller, code)
		                ? frames_ticket(thread)
		                : 0;
		call_state_end(thread);
		if (settled || ticket)
			return (struct gclife_entry){ticket ? code : NULL, ticket};
	}
	struct gclife_value arguments[PATTERN_ARGUMENTS];
	va_list words;
	va_start(words, code);
	what >>= SORTS_SHIFT;
	for (int i = 0; i < function->is.arity && i < PATTERN_ARGUMENTS; i++, what >>= SORT_BITS)
		arguments[i] = (struct gclife_value){(enum gclife_is)(what % (1 << SORT_BITS)),
		                                     {.natural = va_arg(words, gclife_word)}};
	va_end(words);
	const uint64_t ticket = frames_enter(&(struct arrival){
	        function, kinds, (uintptr_t)stack, caller, NULL, code != NULL, arguments});
	watch_signals();
	return (struct gclife_entry){ticket ? code : NULL, ticket};
}

static __attribute__((noinline)) void leave(gclife_word ticket, unsigned sort, gclife_word result,
                                            uintptr_t stack)
{
	struct call_state *thread = call_state_begin(stack);
	const uint32_t depth = (uint32_t)ticket;
	if (LIKELY(thread && depth - 1 < thread->depth &&
	           call_state_frame(thread, depth - 1)->serial == ticket >> 32))
		frames_leave(thread, depth - 1,
		             &(struct gclife_value){(enum gclife_is)sort, {.natural = result}});
	else
		call_output_note(WIRE_CALLS_DISORDERED);
	if (thread)
		call_state_end(thread);
}

void gclife_leave(gclife_word ticket, unsigned sort, gclife_word result)
{
	fork_notice();
	const uintptr_t stack = (uintptr_t)__builtin_dwarf_cfa();
	struct call_state *thread = own_calls.state;
	if (LIKELY(thread && !thread->busy && call_state_is_outside_runtime())) {
		thread->busy = stack;
		atomic_signal_fence(memory_order_seq_cst);
		const bool is_done = LIKELY(thread->depth && frames_ticket(thread) == ticket) &&
		                     bare_leave(thread, frames_top(thread));
		call_state_end(thread);
		if (is_done)
			return;
	}
	leave(ticket, sort, result, stack);
}
