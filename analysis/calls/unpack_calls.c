#include "unpack_calls.h"

#include "call_stack.h"
#include "format/wire.h"
#include "functions.h"
#include "pattern.h"
#include "values.h"

struct decoder {
	struct call_thread *thread;
	const uint8_t *next, *end;
	/* The details of the record to come. */
	uint64_t idle, caller;
	size_t value_count;
	struct gclife_value values[PATTERN_ARGUMENTS];
};

static bool get(struct decoder *decoder, uint64_t *value)
{
	return wire_get(&decoder->next, decoder->end, value);
}

static bool take_sync(struct decoder *decoder, uint64_t wall)
{
	uint64_t *at = decoder->thread->packed.of;
	at[COST_WALL] = wall;
	return decoder->thread->is_in_step = get(decoder, &at[COST_CPU]) &&
	                                     get(decoder, &at[COST_OBJECTS]) &&
	                                     get(decoder, &at[COST_BYTES]);
}

static bool take_detail(struct decoder *decoder, uint64_t detail)
{
	uint64_t first, second;
	if (!get(decoder, &first))
		return false;
	switch (detail) {
	case WIRE_SYNC:
		return take_sync(decoder, first);
	case WIRE_IDLE:
		decoder->idle = first;
		return true;
	case WIRE_MADE:
		if (!get(decoder, &second))
			return false;
		decoder->thread->packed.of[COST_OBJECTS] += first;
		decoder->thread->packed.of[COST_BYTES] += second;
		return true;
	case WIRE_VALUE:
		if (first > GCLIFE_IS_POINTER || decoder->value_count == PATTERN_ARGUMENTS ||
		    !get(decoder, &second))
			return false;
		decoder->values[decoder->value_count++] = (struct gclife_value){
		        (enum gclife_is)first, {.natural = wire_follow(0, second)}};
		return true;
	case WIRE_CALLER:
		decoder->caller = first;
		return true;
	default:
		return false;
	}
}

static void book(struct decoder *decoder, enum wire_call record, uint32_t function)
{
	static const enum step_kind kinds[] = {[WIRE_ENTERED] = STEP_ENTERED,
	                                       [WIRE_RETURNED] = STEP_RETURNED,
	                                       [WIRE_UNWOUND] = STEP_UNWOUND};
	struct call_thread *thread = decoder->thread;
	struct call_step step = {.kind = kinds[record],
	                         .at = thread->packed,
	                         .values = "",
	                         .caller = decoder->caller};
	struct values_text values;
	if (decoder->value_count && thread->process->model->interests.calls.take) {
		values = values_format(decoder->values, decoder->value_count);
		step.values = values.text;
	}
	if (record == WIRE_ENTERED)
		step.function = function_numbered(thread->process, function);
	call_stack_take(thread, &step);
}

static bool take_record(struct decoder *decoder, enum wire_call record, uint64_t time)
{
	uint64_t function = 0;
	if (decoder->idle > time ||
	    (record == WIRE_ENTERED && !(get(decoder, &function) && function <= UINT32_MAX)))
		return false;
	decoder->thread->packed.of[COST_WALL] += time;
	decoder->thread->packed.of[COST_CPU] += time - decoder->idle;
	if (decoder->thread->is_in_step)
		book(decoder, record, (uint32_t)function);
	else
		decoder->thread->process->calls->damaged++;
	decoder->idle = decoder->caller = decoder->value_count = 0;
	return true;
}

bool unpack_calls(struct call_thread *thread, const uint8_t *bytes, size_t length)
{
	struct decoder decoder = {.thread = thread, .next = bytes, .end = bytes + length};
	for (uint64_t head; decoder.next < decoder.end;) {
		if (!get(&decoder, &head))
			return false;
		const enum wire_call record = (enum wire_call)(head % (1 << WIRE_TAG_BITS));
		if (!(record == WIRE_DETAIL ? take_detail(&decoder, head >> WIRE_TAG_BITS)
		                            : take_record(&decoder, record, head >> WIRE_TAG_BITS)))
			return false;
	}
	return true;
}
