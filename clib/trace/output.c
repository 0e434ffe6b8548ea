#include "output.h"

#include "base/settings.h"
#include "ring_writer.h"

#include <errno.h>

_Atomic uint32_t output_opening;

static struct {
	unsigned kinds;
	uint64_t first_id;
	uint64_t born, gone, collections, check;
} output;

/* True while no session has taken anything since the output was opened. */
static _Atomic bool is_unheard;

static struct record start_of(uint32_t flags, const char *deaths, uint64_t first_id)
{
	const uint64_t recorder = settings.has_recorder ? wire_recorder(settings.recording) : 0;
	return RECORD(process_start, .pid = (uint64_t)getpid(),
	              .program = program_invocation_short_name, .deaths = deaths,
	              .sample = settings.sample, .first_id = first_id, .flags = flags,
	              .recorder = recorder);
}

bool output_open(unsigned kinds, uint32_t flags, const char *deaths, uint64_t first_id)
{
	static uint32_t openings;
	const struct record start = start_of(flags, deaths, first_id);
	is_unheard = !provider_begin(&start, first_id) && !output_is_metered();
	if (output_opened_too_early()) {
		is_unheard = false;
		return false;
	}
	output = (__typeof__(output)){kinds, first_id, .check = settings.sample};
	output_opening = ++openings;
	/*
	 * If both kinds of event are written, an empty packet tells the reader which kind to count.
	 */
	if (kinds == (KIND_PACKED | KIND_PLAIN))
		output_write(&RECORD(packed));
	return true;
}

bool output_opened_too_early(void)
{
	return PEEK(is_unheard) && provider_takes(RECORD_PROCESS_START);
}

void output_abandon(void)
{
	is_unheard = false;
	output.kinds = 0;
	output_opening = 0;
}

void output_stray_process(void)
{
	const struct record start = start_of(WIRE_START_FORKED, "", 0);
	provider_note_stray(&start);
}

bool output_is_open(void)
{
	return output_epoch() != 0;
}

bool output_is_metered(void)
{
	return provider_meter() && clock_coarse() < provider_meter()->kept_until;
}

unsigned output_kinds(void)
{
	return output.kinds;
}

uint64_t output_first_id(void)
{
	return output.first_id;
}

uint64_t output_born(void)
{
	return output.born;
}

uint64_t output_collections(void)
{
	return output.collections;
}

void output_write(const struct record *record)
{
	if (output_is_open() && !output_opened_too_early() && provider_write(record) &&
	    PEEK(is_unheard) && !output_opened_too_early())
		is_unheard = false;
}

bool output_free_quickly(uint64_t id, uint64_t time)
{
	const bool is_written = output.kinds == KIND_PACKED && ring_write_free(id, time);
	output.gone += is_written;
	return is_written;
}

void output_flush(void)
{
	output_write(&RECORD(flush));
}

void output_count(uint64_t born, uint64_t gone, uint64_t check)
{
	struct meter *meter = provider_meter();
	output.born += born;
	output.gone += gone;
	output.check += check;
	if (meter && born)
		meter->born += born;
	if (meter && gone)
		meter->gone += gone;
}

void output_end(uint32_t flags, uint64_t lost)
{
	flags |= output.kinds & KIND_PACKED ? WIRE_END_PACKED : 0;
	output_write(&RECORD(process_end, .born = output.born, .gone = output.gone, .lost = lost,
	                     .flags = flags, .check = output.check));
}

void output_collection(const struct collection *collection)
{
	if (!output.kinds)
		return;
	output.check += collection->pause + collection->heap_size + collection->is_last;
	output_write(&RECORD(
	        collection, .number = ++output.collections, .start_ns = collection->start,
	        .pause_ns = collection->pause, .duration_ns = collection->duration,
	        .heap_size = collection->heap_size, .free_bytes = collection->free_bytes,
	        .census = collection->is_last, .partial = collection->is_partial,
	        .last_stop_ns = collection->last_stop, .last_pause_ns = collection->last_pause));
	const struct collector_state *state = &collection->state;
	output_write(
	        &RECORD(collector, .allocated = state->allocated, .freed = state->freed,
	                .scanned_bytes = state->scanned_bytes, .atomic_bytes = state->atomic_bytes,
	                .root_bytes = state->root_bytes, .unmapped_bytes = state->unmapped_bytes,
	                .free_before = state->free_before, .divisor = state->divisor,
	                .requested_heap = state->requested_heap,
	                .initial_heap = state->initial_heap, .maximum_heap = state->maximum_heap,
	                .own_maximum = state->own_maximum, .thread = state->thread,
	                .flags = state->flags, .black_listed_bytes = state->black_listed_bytes));
}

void output_sweep_end(void)
{
	if (output.kinds)
		output_write(&RECORD(sweep_end, .number = output.collections));
}

void output_pause(uint64_t start, uint64_t length)
{
	if (output.kinds)
		output_write(&RECORD(pause, .start_ns = start, .pause_ns = length));
}
