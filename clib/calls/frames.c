#include "frames.h"

#include "base/activity.h"
#include "call_output.h"
#include "call_state.h"
#include "debugger.h"
#include "kernel.h"
#include "rule.h"
#include "tracers.h"

#include <signal.h>

enum {
	/*
	 * Reading the CPU clock costs a system call. So if less than this has passed since the last
	 * entry or return, the thread is assumed to have run all the time.
	 */
	LONGEST_UNCHECKED_NS = 20 * 1000,
	FRAMED = GCLIFE_TIME | GCLIFE_TRACE | GCLIFE_META,
};

static __attribute__((noinline)) void read_cpu_clock(struct usage *usage, uint64_t now)
{
	struct timespec cpu = {0};
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
	usage_advance(usage, now, &cpu);
}

/* Brings the thread's usage up to date: its time, its CPU time and its allocations. */
static inline void stamp(struct call_state *thread)
{
	struct usage *usage = &thread->usage;
	const uint64_t read = counter_clock_now(&thread->clock),
	               now = read > usage->wall ? read : usage->wall;
	if (LIKELY(now - usage->wall < LONGEST_UNCHECKED_NS)) {
		usage->cpu += now - usage->wall;
		usage->wall = now;
	} else {
		read_cpu_clock(usage, now);
	}
	if (own_log.log && own_log.log->summed != PEEK(own_log.log->count))
		log_sum();
	usage->objects = own_log.made.objects;
	usage->bytes = own_log.made.bytes;
}

static inline struct gclife_call call_event(const struct call_state *thread,
                                            const struct function *function,
                                            enum gclife_point point, enum gclife_kind kind)
{
	return (struct gclife_call){.event = {point, thread->id, thread->usage.wall, log_tag()},
	                            .function = &function->is,
	                            .kind = kind};
}

static inline void report_return(const struct call_state *thread, const struct frame *frame,
                                 enum gclife_kind kind, const struct gclife_value *result)
{
	struct gclife_call call = call_event(thread, frame->function, GCLIFE_ON_RETURN, kind);
	call.unwound = !result && !frame->exitless;
	call.values = result;
	call.value_count = result && frame->results & kind;
	tracers_give_call(kind == GCLIFE_META ? frame->metas : frame->tracers, &call,
	                  frame->start.wall);
}

static void account(struct call_state *thread, const struct frame *frame, struct slot *slot)
{
	const struct usage spent = usage_between(&frame->start, &thread->usage);
	usage_add(&slot->now.own, usage_between(&frame->inner, &spent));
	if (frame->outermost)
		usage_add(&slot->now.total, spent);
	slot->timing--;
	for (uint32_t below = thread->depth; below-- > 0;) {
		if (call_state_frame(thread, below)->timed) {
			usage_add(&call_state_frame(thread, below)->inner, spent);
			return;
		}
	}
}

/* Ends the topmost frame, with the usage that stamp() last stored. */
static inline void pop(struct call_state *thread, const struct gclife_value *result)
{
	const struct frame *frame = call_state_frame(thread, --thread->depth);
	struct slot *slot = call_state_slot(thread, frame->function->number);
	slot->active--;
	if (frame->timed)
		account(thread, frame, slot);
	if (frame->metas)
		report_return(thread, frame, GCLIFE_META, result);
	if (frame->tracers)
		report_return(thread, frame, GCLIFE_TRACE, result);
}

static __attribute__((noinline)) void pop_to(struct call_state *thread, uint32_t depth)
{
	while (thread->depth > depth)
		pop(thread, NULL);
}

void frames_leave(struct call_state *thread, uint32_t index, const struct gclife_value *result)
{
	stamp(thread);
	if (!LIKELY(thread->depth == index + 1))
		pop_to(thread, index + 1);
	pop(thread, result);
}

void frames_unwind(struct call_state *thread)
{
	stamp(thread);
	pop_to(thread, 0);
}

static bool is_on_signal_stack(void)
{
	stack_t now = {0};
	return kernel_call(SYS_sigaltstack, NULL, &now) == 0 && now.ss_flags & SS_ONSTACK;
}

/*
 * Returns true if a new call shows that `frame` has been left without a return. A frame with the
 * same stack pointer is still open if the new call is its tail call or is inlined in it. Both of
 * those have the frame's own return address.
 */
static inline bool is_gone(const struct frame *frame, const struct arrival *arrival)
{
	if (LIKELY(arrival->stack < frame->body))
		return false;
	if (arrival->stack > frame->body)
		return frame->exitless || !is_on_signal_stack();
	return !frame->pending && (arrival->caller != frame->caller ||
	                           (frame->place && frame->place == arrival->place));
}

static inline struct frame *push(struct call_state *thread, const struct arrival *arrival,
                                 struct slot *slot)
{
	while (thread->depth && is_gone(frames_top(thread), arrival))
		pop_to(thread, thread->depth - 1);
	const struct frame *top = frames_top(thread);
	const size_t extra = top ? top->extra : 0;
	const uint32_t chain = top && top->body == arrival->stack ? top->chain + 1 : 0;
	const bool is_loop = chain >= LONGEST_CHAIN && slot->active;
	const bool exitless = arrival->calls_itself && (is_loop || extra > MOST_EXTRA_STACK);
	if (exitless && chain && top->exitless)
		pop_to(thread, thread->depth - 1);
	if (exitless && !is_loop)
		call_output_note(WIRE_CALLS_TOO_DEEP);
	struct frame *frame = call_state_frame(thread, thread->depth);
	frame->function = arrival->function;
	frame->body = arrival->stack;
	frame->caller = arrival->caller;
	frame->place = arrival->place;
	frame->extra = extra;
	frame->serial = ++thread->serial;
	frame->chain = chain;
	frame->pending = arrival->calls_itself && !exitless;
	frame->exitless = exitless;
	frame->timed = false;
	frame->results = 0;
	frame->is_bare = false;
	usage_copy(&frame->start, &thread->usage);
	atomic_signal_fence(memory_order_seq_cst);
	thread->depth++;
	slot->active++;
	return frame;
}

static inline const struct pattern *pattern_for(const struct function *function,
                                                enum gclife_kind kind)
{
	static const struct pattern bare;
	return function->is.address
	               ? &bare
	               : &rules[(uint32_t)PEEK(function->filters[__builtin_ctz(kind)])]->pattern;
}

static unsigned kinds_that_hold(const struct arrival *arrival)
{
	unsigned kinds = arrival->kinds & GCLIFE_ALL_KINDS;
	for (unsigned kind = 0; kind < KIND_COUNT; kind++) {
		const uint64_t filter = PEEK(arrival->function->filters[kind]);
		if (kinds >> kind & 1 &&
		    !pattern_holds(&rules[(uint32_t)filter]->pattern, (uint32_t)(filter >> 32),
		                   arrival->arguments))
			kinds &= ~(1U << kind);
	}
	return kinds;
}

/*
 * The event is changed in place, because copying it would stall on the stores that just built it.
 */
static inline void add_extras(struct gclife_call *call, const struct arrival *arrival,
                              unsigned extras)
{
	const int arity = arrival->function->is.arity;
	call->caller = extras & WITH_CALLER ? arrival->caller : NULL;
	call->values = arrival->arguments;
	if (extras & WITH_ARGUMENTS)
		call->value_count = (size_t)(arity < PATTERN_ARGUMENTS ? arity : PATTERN_ARGUMENTS);
}

static inline void report_entry(const struct call_state *thread, const struct arrival *arrival,
                                enum gclife_kind kind, struct frame *frame)
{
	const unsigned extras = pattern_for(arrival->function, kind)->extras;
	struct gclife_call call = call_event(thread, arrival->function, GCLIFE_ON_CALL, kind);
	add_extras(&call, arrival, extras);
	if (extras & WITH_RETURN)
		frame->results |= (uint8_t)kind;
	tracers_give_call(kind == GCLIFE_META ? frame->metas : frame->tracers, &call,
	                  call.event.time);
}

static inline unsigned audience(const struct call_state *thread, const struct function *function,
                                enum gclife_kind kind)
{
	const char *name = pattern_for(function, kind)->tracer;
	const unsigned unnamed = kind == GCLIFE_META ? TRACERS_BUILT_IN : PEEK(tracers_general);
	return tracers_ask_call(*name ? tracers_named(name) : unnamed, thread->id, kind);
}

static inline uint64_t open_frame(struct call_state *thread, const struct arrival *arrival,
                                  unsigned kinds, struct slot *slot)
{
	const unsigned tracers = kinds & GCLIFE_TRACE && PEEK(thread->traced)
	                                 ? audience(thread, arrival->function, GCLIFE_TRACE)
	                                 : 0;
	const unsigned metas =
	        kinds & GCLIFE_META ? audience(thread, arrival->function, GCLIFE_META) : 0;
	if (!(tracers | metas | (kinds & GCLIFE_TIME)))
		return 0;
	stamp(thread);
	struct frame *frame = push(thread, arrival, slot);
	frame->tracers = (uint8_t)tracers;
	frame->metas = (uint8_t)metas;
	if (kinds & GCLIFE_TIME) {
		frame->inner = (struct usage){0};
		frame->outermost = !slot->timing++;
		frame->timed = true;
		slot->now.timed++;
	}
	if (tracers)
		report_entry(thread, arrival, GCLIFE_TRACE, frame);
	if (metas)
		report_entry(thread, arrival, GCLIFE_META, frame);
	return frame->exitless ? 0 : frames_ticket(thread);
}

static __attribute__((noinline)) void stop(struct call_state *thread, const struct arrival *arrival)
{
	stamp(thread);
	struct gclife_call call =
	        call_event(thread, arrival->function, GCLIFE_ON_CALL, GCLIFE_DEBUG);
	add_extras(&call, arrival, WITH_ARGUMENTS | WITH_CALLER);
	debugger_stop(thread, arrival->function, &call);
}

/*
 * Handles a call for which the thread's state cannot be used. The count stays exact, and a call
 * that was to be timed or traced is counted as missed.
 */
static __attribute__((noinline)) void enter_without_slot(struct function *function, unsigned kinds)
{
	if (kinds & GCLIFE_COUNT)
		__atomic_fetch_add(&function->shared.now.counted, 1, __ATOMIC_RELAXED);
	if (kinds & FRAMED && !own_calls.in_callback) {
		__atomic_fetch_add(&function->shared.now.missed, 1, __ATOMIC_RELAXED);
		call_output_note(call_state_refusal());
	}
}

uint64_t frames_enter(const struct arrival *arrival)
{
	const unsigned kinds =
	        arrival->kinds & CONDITIONAL ? kinds_that_hold(arrival) : arrival->kinds;
	const uint32_t number = arrival->function->number;
	struct call_state *thread = call_state_begin(arrival->stack);
	uint64_t ticket = 0;
	if (thread && kinds & GCLIFE_DEBUG)
		stop(thread, arrival);
	if (LIKELY(thread &&
	           (call_state_has_room(thread, number) || call_state_grow(thread, number)))) {
		struct slot *slot = call_state_slot(thread, number);
		slot->now.counted += kinds & GCLIFE_COUNT;
		ticket = open_frame(thread, arrival, kinds, slot);
	} else {
		enter_without_slot(arrival->function, kinds);
	}
	if (thread)
		call_state_end(thread);
	return ticket;
}

/* Instrumented code calls this where a longjmp or an exception lands, to end the skipped frames. */
EXPORT void gclife_land(void *stack);
void gclife_land(void *stack)
{
	struct call_state *thread = own_calls.state;
	if (!thread || activity_now() == IN_RUNTIME)
		return;
	/* A signal handler or a callback has jumped out of the runtime and left the state busy. */
	if (thread->busy && thread->busy < (uintptr_t)stack && !is_on_signal_stack())
		thread->busy = own_calls.in_callback = 0;
	uint32_t depth = thread->busy ? 0 : thread->depth;
	while (depth && call_state_frame(thread, depth - 1)->body < (uintptr_t)stack)
		depth--;
	if (depth == thread->depth || is_on_signal_stack() || !call_state_begin((uintptr_t)stack))
		return;
	stamp(thread);
	pop_to(thread, depth);
	call_state_end(thread);
}
