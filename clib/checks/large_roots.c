#include "large_roots.h"

#include "base/lock.h"
#include "base/memory.h"
#include "libgc/libgc.h"
#include "short_stack.h"
#include "trace/modules.h"
#include "trace/output.h"

/* The stride is a prime, so that the sample meets every field of an array of structures. */
enum { SAMPLE_STRIDE = 127, MOST_RUNS = 8192, MOST_REGISTRATIONS = 8192 };

/* Neighbouring pieces of one range, which either all hold pointers or all hold none. */
struct run {
	struct root_range range;
	uint64_t pointers;
};

struct registration {
	struct span span;
	struct short_stack stack;
};

static struct region runs;
static size_t run_count;
/* The records lock guards these. The oldest registrations are overwritten. */
static struct region registrations;
static size_t registered;

static struct registration *registration_at(size_t number)
{
	return (struct registration *)registrations.start + number % MOST_REGISTRATIONS;
}

void large_roots_note_registration(const void *start, const void *end)
{
	struct registration noted = {.span = {(uintptr_t)start, (uintptr_t)end}};
	if (noted.span.end < noted.span.start + WIRE_ROOT_PIECE || !short_stack_is_wanted() ||
	    lock_is_held())
		return;
	short_stack_take(&noted.stack);
	HOLD(LOCK_RECORDS);
	if (region_reserve(&registrations, (registered % MOST_REGISTRATIONS + 1) * sizeof noted))
		*registration_at(registered++) = noted;
}

static uint64_t estimate_pointers(struct span piece)
{
	uint64_t pointers = 0;
	for (void *const *word = (void *const *)piece.start; word < (void *const *)piece.end;
	     word += SAMPLE_STRIDE)
		pointers += *word && libgc.GC_base(*word) ? SAMPLE_STRIDE : 0;
	return pointers;
}

static void add_range(const struct root_range *range)
{
	struct run *last = NULL;
	for (uintptr_t at = range->span.start; at < range->span.end; at += WIRE_ROOT_PIECE) {
		const struct span piece = {at, range->span.end - at > WIRE_ROOT_PIECE
		                                       ? at + WIRE_ROOT_PIECE
		                                       : range->span.end};
		const uint64_t pointers = estimate_pointers(piece);
		if (!last || (!last->pointers != !pointers && run_count < MOST_RUNS / 2)) {
			if (run_count == MOST_RUNS)
				return;
			last = (struct run *)runs.start + run_count++;
			*last = (struct run){{piece, range->pusher, range->sort, false}, 0};
		}
		last->range.span.end = piece.end;
		last->pointers += pointers;
	}
}

void large_roots_find(struct root_ranges ranges)
{
	run_count = 0;
	FOR_EACH_ROOT(range, ranges)
	if (range->sort < ROOT_THREAD && root_range_size(range) >= WIRE_ROOT_PIECE &&
	    region_reserve(&runs, MOST_RUNS * sizeof(struct run)))
		add_range(range);
}

static struct short_stack origin_of(const struct root_range *range)
{
	if (range->pusher)
		return (struct short_stack){.depth = 1, .frames = {(uintptr_t)range->pusher}};
	for (size_t age = 1; age <= registered && age <= MOST_REGISTRATIONS; age++)
		if (span_contains(registration_at(registered - age)->span,
		                  (const void *)range->span.start))
			return registration_at(registered - age)->stack;
	return (struct short_stack){0};
}

void large_roots_write(uint64_t inventory)
{
	for (size_t i = 0; i < run_count; i++) {
		const struct run *run = (const struct run *)runs.start + i;
		const struct short_stack origin = origin_of(&run->range);
		modules_write_for(&run->range.span.start, 1);
		modules_write_for(origin.frames, origin.depth);
		output_write(&RECORD_WITH_BYTES(
		        root_range, origin.frames, origin.depth * sizeof *origin.frames,
		        .inventory = inventory, .kind = run->range.sort,
		        .start = run->range.span.start, .size = root_range_size(&run->range),
		        .pointers = run->pointers));
	}
}
