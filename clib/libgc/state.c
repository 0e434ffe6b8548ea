#include "state.h"

#include "base/environment.h"
#include "roots.h"
#include "trace/wire.h"

#include <stdlib.h>

enum {
	SCALAR_WORDS = 64,
	REQUESTED_HEAP_WORD = 1,
	SMALLEST_MARK_STACK = 4096,
	DEFAULT_DIVISOR = 3
};
enum { LARGE_CONFIG_ARRAYS = 300 * 1024 }; /* its table of roots alone has nearly that */

/* As libgc reads it: a number, perhaps with one letter. */
static uint64_t size_in(const char *variable)
{
	static const char units[] = "kmg";
	const char *text = environment_get(variable);
	char *end = NULL;
	const uint64_t number = text ? strtoull(text, &end, 10) : 0;
	const char *unit = number && *end && !end[1] ? strchr(units, *end | ' ') : NULL;
	return unit ? number << 10 * (unit - units + 1) : number && !*end ? number : 0;
}

/* The two counts follow the mark stack's base, limit and top. An empty stack's top is below its
 * base. */
static const uintptr_t *find_bytes_in_use(void)
{
	const uintptr_t *words = (const void *)libgc.arrays.start, entry = 2 * sizeof *words;
	for (size_t i = 0; words && i < SCALAR_WORDS; i++)
		if (words[i + 1] > words[i] &&
		    (words[i + 1] - words[i]) % (SMALLEST_MARK_STACK * entry) == 0 &&
		    words[i + 2] == words[i] - entry && words[i + 3] + words[i + 4] <= 2 * words[0])
			return &words[i + 3];
	return NULL;
}

void state_read_before(struct collector_state *state)
{
	state->free_before = libgc.GC_get_free_bytes() + libgc.GC_get_unmapped_bytes();
	state->freed = libgc.GC_get_expl_freed_bytes_since_gc();
}

static void read_settings(struct collector_state *state)
{
	static uint64_t initial, maximum, divisor;
	if (!divisor) {
		initial = size_in("GC_INITIAL_HEAP_SIZE");
		maximum = size_in("GC_MAXIMUM_HEAP_SIZE");
		divisor = size_in("GC_FREE_SPACE_DIVISOR");
		divisor = divisor ? divisor : DEFAULT_DIVISOR;
	}
	state->initial_heap = initial;
	state->maximum_heap = maximum;
	state->divisor = libgc.GC_get_free_space_divisor();
	state->flags |= (state->divisor != divisor ? WIRE_COLLECTOR_OWN_DIVISOR : 0U) |
	                (libgc.GC_is_incremental_mode() ? WIRE_COLLECTOR_INCREMENTAL : 0U) |
	                (libgc.arrays.end - libgc.arrays.start > LARGE_CONFIG_ARRAYS
	                         ? WIRE_COLLECTOR_LARGE_CONFIG
	                         : 0U);
}

void state_read_after(struct collector_state *state)
{
	const uintptr_t *in_use = find_bytes_in_use(), *words = (const void *)libgc.arrays.start;
	state->allocated = libgc.GC_get_total_bytes();
	state->unmapped_bytes = libgc.GC_get_unmapped_bytes();
	state->root_bytes = roots_take_size();
	read_settings(state);
	if (!in_use || words[0] != libgc.GC_get_heap_size() + state->unmapped_bytes) {
		state->flags |= WIRE_COLLECTOR_USE_UNKNOWN;
		return;
	}
	state->scanned_bytes = in_use[0];
	state->atomic_bytes = in_use[1];
	state->requested_heap = words[REQUESTED_HEAP_WORD];
}
