#include "state.h"

#include "base/environment.h"
#include "format/wire.h"
#include "layout.h"
#include "releases.h"
#include "roots.h"

#include <stdlib.h>

enum { REQUESTED_HEAP_WORD = 1, DEFAULT_DIVISOR = 3 };
/* How far the two counts of bytes in use may lie beyond the top of the mark stack, in words. */
enum { FARTHEST_COUNTS = 8 };

struct in_use {
	uint64_t scanned, atomic;
};

static const char initial_heap_variable[] = "GC_INITIAL_HEAP_SIZE";
static _Atomic uint64_t given_maximum;
static _Atomic bool program_reads_initial_heap;

/*
 * A program such as Nix makes its heap large only if the user has not chosen a size. The sign of
 * that is the variable's name in the module that enlarges the heap. Only the first call is
 * examined.
 */
void state_note_expansion_by(const void *caller)
{
	/* A compiler may keep only this much of a text as data, and put the rest in instructions.
	 */
	enum { LITERAL_BYTES = 16 };
	static _Atomic bool was_called;
	if (!atomic_exchange(&was_called, true) && !libgc_contains(caller))
		program_reads_initial_heap =
		        module_has_constant(caller, initial_heap_variable, LITERAL_BYTES);
}

void state_note_maximum(uint64_t bytes)
{
	given_maximum = bytes;
}

/* Reads a size from the environment as libgc does: a number, perhaps with k, m or g after it. */
static uint64_t size_in(const char *variable)
{
	static const char units[] = "kmg";
	const char *text = environment_get(variable);
	char *end = NULL;
	const uint64_t number = text ? strtoull(text, &end, 10) : 0;
	const char *unit = number && *end && !end[1] ? strchr(units, *end | ' ') : NULL;
	return unit ? number << 10 * (unit - units + 1) : number && !*end ? number : 0;
}

/*
 * The variable for the top of the mark stack follows those for its base and its limit. The stack's
 * number of entries is a multiple of the block size. When the stack is empty, its top is one entry
 * below its base.
 */
static const uintptr_t *find_mark_stack_top(void)
{
	const uintptr_t *words = (const void *)libgc.arrays.start,
	                entry = sizeof(struct mark_entry);
	for (size_t i = 0; i < SCALAR_WORDS; i++)
		if (words[i + 1] > words[i] &&
		    (words[i + 1] - words[i]) % (libgc_block_size() * entry) == 0 &&
		    words[i + 2] == words[i] - entry)
			return &words[i + 2];
	return NULL;
}

static void add_survivor(void *object, size_t size, void *data)
{
	struct in_use *sums = data;
	const int kind = libgc.GC_get_kind_and_size(object, NULL);
	const bool is_atomic = kind == GC_I_PTRFREE ||
	                       (kind == KIND_ATOMIC_UNCOLLECTABLE && layout_is_uncollectable(kind));
	*(is_atomic ? &sums->atomic : &sums->scanned) += size;
}

/* A kind of the program's own may be pointer-free too, so only the sum must be exact. */
static const uintptr_t *find_counts(struct in_use counted)
{
	const uintptr_t *top = find_mark_stack_top();
	for (size_t i = 1; top && i <= FARTHEST_COUNTS; i++)
		if (top[i] && top[i] <= counted.scanned &&
		    top[i] + top[i + 1] == counted.scanned + counted.atomic)
			return &top[i];
	return NULL;
}

/*
 * libgc counts these bytes itself, in two neighbouring variables whose place depends on its build.
 * Until two words have been seen to hold the right sum, the survivors are counted one by one.
 */
static struct in_use read_in_use(void)
{
	static const uintptr_t *counts;
	if (counts)
		return (struct in_use){counts[0], counts[1]};
	struct in_use counted = {0};
	libgc.GC_enumerate_reachable_objects_inner(add_survivor, &counted);
	counts = find_counts(counted);
	return counts ? (struct in_use){counts[0], counts[1]} : counted;
}

/*
 * With LARGE_CONFIG, libgc's tables of roots and of pages are far larger. Other parts of GC_arrays
 * grow with the size of a block.
 */
static bool has_large_configuration(void)
{
	enum { LEAST_BYTES = 400 * 1024, BYTES_PER_BLOCK_BYTE = 7 };
	return libgc.arrays.end - libgc.arrays.start >
	       LEAST_BYTES + BYTES_PER_BLOCK_BYTE * libgc_block_size();
}

void state_read_before(struct collector_state *state)
{
	state->free_before = libgc.GC_get_free_bytes() + libgc.GC_get_unmapped_bytes();
	state->freed = libgc.GC_get_expl_freed_bytes_since_gc();
}

static bool has_own_rule(void)
{
	return (libgc.GC_get_min_bytes_allocd && libgc.GC_get_min_bytes_allocd() > 1) ||
	       libgc.GC_get_dont_expand();
}

static void read_settings(struct collector_state *state)
{
	static uint64_t initial, maximum, divisor;
	if (!divisor) {
		initial = size_in(initial_heap_variable);
		maximum = size_in("GC_MAXIMUM_HEAP_SIZE");
		divisor = size_in("GC_FREE_SPACE_DIVISOR");
		divisor = divisor ? divisor : DEFAULT_DIVISOR;
	}
	state->initial_heap = initial;
	state->maximum_heap = maximum;
	state->own_maximum = given_maximum != maximum ? given_maximum : 0;
	state->divisor = libgc.GC_get_free_space_divisor();
	state->flags |= (state->divisor != divisor ? WIRE_COLLECTOR_OWN_DIVISOR : 0U) |
	                (libgc.GC_is_incremental_mode() ? WIRE_COLLECTOR_INCREMENTAL : 0U) |
	                (program_reads_initial_heap ? WIRE_COLLECTOR_READS_INITIAL_HEAP : 0U) |
	                (has_own_rule() ? WIRE_COLLECTOR_OWN_RULE : 0U) |
	                (has_large_configuration() ? WIRE_COLLECTOR_LARGE_CONFIG : 0U);
}

void state_read_after(struct collector_state *state)
{
	const uintptr_t *words = (const void *)libgc.arrays.start;
	state->allocated = libgc.GC_get_total_bytes();
	state->unmapped_bytes = libgc.GC_get_unmapped_bytes();
	state->root_bytes = roots_take_size();
	read_settings(state);
	if (!release_has_known_layout() ||
	    words[0] != libgc.GC_get_heap_size() + state->unmapped_bytes) {
		state->flags |= WIRE_COLLECTOR_USE_UNKNOWN;
		return;
	}
	const struct in_use in_use = read_in_use();
	state->scanned_bytes = in_use.scanned;
	state->atomic_bytes = in_use.atomic;
	state->requested_heap = words[REQUESTED_HEAP_WORD];
}
