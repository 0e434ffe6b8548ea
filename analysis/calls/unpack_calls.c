#include "unpack_calls.h"

#include "call_stack.h"
#include "format/call_wire.h"
#include "functions.h"
#include "pattern.h"
#include "values.h"

struct decoder {
	struct call_thread *thread;
	/* The details of the entry or exit that comes next. */
	uint64_t idle, caller;
	size_t value_count;
	struct gclife_value values[PATTERN_ARGUMENTS];
};

static bool take_detail(struct decoder *decoder, const struct wire_call_record *record)
{
	uint64_t *at = decoder->thread->packed.of;
	switch (record->detail) {
	case WIRE_SYNC:
		at[COST_WALL] = record->time;
		at[COST_CPU] = record->cpu;
		at[COST_OBJECTS] = record->objects;
		at[COST_BYTES] = record->bytes;
		decoder->thread->is_in_step = true;
		break;
	case WIRE_IDLE:
		decoder->idle = record->idle;
		break;
	case WIRE_MADE:
		at[COST_OBJECTS] += record->objects;
		at[COST_BYTES] += record->bytes;
		break;
	case WIRE_VALUE:
		if (record->sort > GCLIFE_IS_POINTER || decoder->value_count == PATTERN_ARGUMENTS)
			return false;
		decoder->values[decoder->value_count++] = (struct gclife_value){
		        (enum gclife_is)record->sort, {.natural = record->bits}};
		break;
	case WIRE_CALLER:
		decoder->caller = record->caller;
		break;
	}
	return true;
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

static bool take_step(struct decoder *decoder, const struct wire_call_record *record)
{
	if (decoder->idle > record->time)
		return false;
	decoder->thread->packed.of[COST_WALL] += record->time;
	decoder->thread->packed.of[COST_CPU] += record->time - decoder->idle;
	if (decoder->thread->is_in_step)
		book(decoder, record->tag, (uint32_t)record->function);
	else
		decoder->thread->process->calls->damaged++;
	decoder->idle = decoder->caller = decoder->value_count = 0;
	return true;
}

bool unpack_calls(struct call_thread *thread, const uint8_t *bytes, size_t length)
{
	struct decoder decoder = {.thread = thread};
	struct wire_call_record record = {0};
	for (const uint8_t *end = bytes + length; bytes < end;)
		if (!calls_get(&bytes, end, &record) ||
		    !(record.tag == WIRE_DETAIL ? take_detail(&decoder, &record)
		                                : take_step(&decoder, &record)))
			return false;
	return true;
}
