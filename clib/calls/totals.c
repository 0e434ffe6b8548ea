#include "totals.h"

#include "call_output.h"
#include "call_state.h"

/* The thread that owns `live` may be adding to it, so each word is read only once. */
static struct totals between(const struct totals *start, const volatile struct totals *live)
{
	const struct totals end = *live;
	return (struct totals){end.counted - start->counted, end.timed - start->timed,
	                       end.missed - start->missed, usage_between(&start->own, &end.own),
	                       usage_between(&start->total, &end.total)};
}

static void add(struct totals *sum, struct totals more)
{
	__atomic_fetch_add(&sum->counted, more.counted, __ATOMIC_RELAXED);
	__atomic_fetch_add(&sum->missed, more.missed, __ATOMIC_RELAXED);
	sum->timed += more.timed;
	usage_add(&sum->own, more.own);
	usage_add(&sum->total, more.total);
}

static struct slot *slot_of(const struct call_state *thread, const struct function *function)
{
	return function->number < call_state_slot_count(thread)
	               ? call_state_slot(thread, function->number)
	               : NULL;
}

static bool append(struct readings *readings, const struct function *function, uint32_t thread,
                   const struct totals *totals)
{
	if (!region_reserve(&readings->memory,
	                    (readings->count + 1) * sizeof(struct gclife_reading)))
		return false;
	((struct gclife_reading *)readings->memory.start)[readings->count++] =
	        (struct gclife_reading){&function->is,    function->kinds,    function->paused,
	                                thread,           totals->counted,    totals->timed,
	                                totals->own.wall, totals->total.wall, totals->total.cpu};
	return true;
}

static bool read_function(struct readings *readings, const struct function *function)
{
	struct totals sum = between(&function->shared.zero, &function->shared.now);
	FOR_EACH_CALL_STATE (thread) {
		const struct slot *slot = slot_of(thread, function);
		const struct totals totals =
		        slot ? between(&slot->zero, &slot->now) : (struct totals){0};
		if ((totals.counted || totals.timed) &&
		    !append(readings, function, thread->id, &totals))
			return false;
		add(&sum, totals);
	}
	return append(readings, function, 0, &sum);
}

long totals_read(const struct pattern *pattern, struct readings *readings)
{
	long matched = 0;
	for (uint32_t number = 1; number <= function_count; number++) {
		const struct function *function = functions[number];
		if (function->is.address || !pattern_matches(pattern, &function->is))
			continue;
		if (!read_function(readings, function))
			return GCLIFE_NO_ROOM;
		matched++;
	}
	return matched;
}

static void restart(struct slot *slot, unsigned kinds)
{
	const struct totals before = slot->zero;
	if (kinds & GCLIFE_TIME)
		slot->zero = slot->now;
	slot->zero.counted = kinds & GCLIFE_COUNT ? slot->now.counted : before.counted;
}

void totals_restart(struct function *function, unsigned kinds)
{
	restart(&function->shared, kinds);
	FOR_EACH_CALL_STATE (thread)
		if (slot_of(thread, function))
			restart(slot_of(thread, function), kinds);
}

/*
 * A provisional end writes the usage so far of calls that are still open. Until those calls return,
 * the trace is ahead of the totals, and the negative difference counts as zero.
 */
static struct usage unless_ahead(struct usage unwritten)
{
	return (int64_t)(unwritten.wall | unwritten.cpu | unwritten.objects | unwritten.bytes) < 0
	               ? (struct usage){0}
	               : unwritten;
}

static void write_slot(struct function *function, uint32_t thread, struct slot *slot)
{
	struct totals unwritten = between(&slot->written, &slot->now);
	usage_add(&unwritten.own, slot->open_own);
	usage_add(&unwritten.total, slot->open_total);
	slot->open_own = slot->open_total = (struct usage){0};
	unwritten.own = unless_ahead(unwritten.own);
	unwritten.total = unless_ahead(unwritten.total);
	if (!(unwritten.counted | unwritten.timed | unwritten.missed | unwritten.own.wall |
	      unwritten.total.wall))
		return;
	add(&slot->written, unwritten);
	call_output_totals(function, thread, &unwritten);
}

static void write_thread(const struct call_state *thread)
{
	for (uint32_t number = 1;
	     number <= function_count && number < call_state_slot_count(thread); number++)
		if (functions[number]->was_set)
			write_slot(functions[number], thread->id, call_state_slot(thread, number));
}

/* Adds the usage so far of a thread's open calls to its slots. The thread may still be running. */
static void add_open_calls(const struct call_state *thread, uint32_t depth)
{
	const struct usage now = call_state_usage(thread);
	struct usage end = now;
	while (depth--) {
		const struct frame frame = *call_state_frame(thread, depth);
		struct usage start = frame.start;
		usage_add(&start, frame.inner);
		if (!frame.timed || start.wall > end.wall)
			continue;
		struct slot *slot = slot_of(thread, frame.function);
		usage_add(&slot->open_own, usage_between(&start, &end));
		if (frame.outermost)
			usage_add(&slot->open_total, usage_between(&frame.start, &now));
		end = frame.start;
	}
	call_output_last(thread->id, &now);
}

void totals_write(bool is_last)
{
	FOR_EACH_CALL_STATE (thread) {
		const uint32_t depth = thread->depth;
		if (is_last && depth)
			add_open_calls(thread, depth);
		write_thread(thread);
	}
	for (uint32_t number = 1; number <= function_count; number++)
		write_slot(functions[number], 0, &functions[number]->shared);
}

void totals_retire(struct call_state *thread)
{
	if (function_count && call_output_open())
		write_thread(thread);
	for (uint32_t number = 1;
	     number <= function_count && number < call_state_slot_count(thread); number++) {
		const struct slot *slot = call_state_slot(thread, number);
		struct slot *shared = &functions[number]->shared;
		add(&shared->now, slot->now);
		add(&shared->written, slot->written);
		add(&shared->zero, slot->zero);
	}
}

void totals_forked(void)
{
	for (uint32_t number = 1; number <= function_count; number++) {
		functions[number]->shared = (struct slot){0};
		struct slot *slot =
		        own_calls.state ? slot_of(own_calls.state, functions[number]) : NULL;
		if (slot && functions[number]->was_set)
			*slot = (struct slot){.active = slot->active};
	}
}
