#include "disabled.h"

#include "base/environment.h"
#include "base/lock.h"
#include "format/overhead_wire.h"
#include "libgc/libgc.h"
#include "objects/collection.h"
#include "short_stack.h"
#include "trace/modules.h"
#include "trace/output.h"

static _Atomic bool is_open, has_no_automatic;

/* The records lock guards these. */
static struct {
	enum wire_disabling means;
	struct short_stack stack;
} cause;
static struct stretch_of_time {
	uint32_t epoch;
	uint64_t start, allocated, heap_size;
	uint64_t written_heap_size;
} stretch;

static bool is_disabled(void)
{
	return (libgc.GC_is_disabled() || PEEK(has_no_automatic)) && !collection_is_hidden();
}

static void begin(void)
{
	const uint64_t heap_size = libgc.GC_get_heap_size();
	stretch = (struct stretch_of_time){output_epoch(), clock_now(), libgc.GC_get_total_bytes(),
	                                   heap_size, heap_size};
	POKE(is_open, true);
}

/* A stretch may begin before the output opens. In a new child or session, it begins afresh. */
static void follow_output(void)
{
	if (stretch.epoch && stretch.epoch != output_epoch())
		begin();
	stretch.epoch = output_epoch();
}

void disabled_write(void)
{
	if (!is_open || !output_kinds())
		return;
	follow_output();
	const uint64_t heap_size = libgc.GC_get_heap_size();
	if (heap_size <= stretch.heap_size)
		return;
	stretch.written_heap_size = heap_size;
	modules_write_for(cause.stack.frames, cause.stack.depth);
	output_write(&RECORD_WITH_BYTES(
	        disabled, cause.stack.frames, cause.stack.depth * sizeof *cause.stack.frames,
	        .start_ns = stretch.start, .duration_ns = clock_now() - stretch.start,
	        .allocated = libgc.GC_get_total_bytes() - stretch.allocated,
	        .heap_before = stretch.heap_size, .heap_after = heap_size, .means = cause.means));
}

/* If the program collects by hand while automatic collection is off, the next stretch follows. */
void disabled_note_collection(void)
{
	if (!PEEK(is_open))
		return;
	HOLD(LOCK_RECORDS);
	disabled_write();
	POKE(is_open, false);
	if (is_disabled())
		begin();
}

static void follow_state(enum wire_disabling means, const struct short_stack *stack)
{
	if (is_disabled() == is_open)
		return;
	if (is_open) {
		disabled_write();
		POKE(is_open, false);
		return;
	}
	cause.means = means;
	cause.stack = *stack;
	begin();
}

static void note(enum wire_disabling means)
{
	struct short_stack stack = {0};
	if (is_disabled() == PEEK(is_open) || !short_stack_is_wanted() || lock_is_held())
		return;
	if (!PEEK(is_open))
		short_stack_take(&stack);
	HOLD(LOCK_RECORDS);
	follow_state(means, &stack);
}

static bool is_set_in_environment(void)
{
	static _Atomic int answer;
	if (!PEEK(answer))
		POKE(answer, environment_get("GC_DONT_GC") ? 1 : -1);
	return PEEK(answer) > 0;
}

void disabled_note_call(void)
{
	note(is_set_in_environment() ? WIRE_DISABLED_BY_ENVIRONMENT : WIRE_DISABLED_BY_CALL);
}

void disabled_note_automatic(bool is_now_disabled)
{
	has_no_automatic = is_now_disabled;
	note(WIRE_DISABLED_AUTOMATIC);
}

/* The figures are written as the heap grows, since the process may be killed for its size. */
void disabled_poll(void)
{
	static const struct short_stack unknown;
	if (LIKELY(!PEEK(is_open) && !is_disabled()))
		return;
	follow_state(PEEK(has_no_automatic)    ? WIRE_DISABLED_AUTOMATIC
	             : is_set_in_environment() ? WIRE_DISABLED_BY_ENVIRONMENT
	                                       : WIRE_DISABLED_SOMEHOW,
	             &unknown);
	if (is_open)
		follow_output();
	if (libgc.GC_get_heap_size() > stretch.written_heap_size)
		disabled_write();
}
