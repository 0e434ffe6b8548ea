#include "free_lists.h"

#include "releases.h"
#include "stack_bottom.h"

#include <limits.h>

static free_lists_t *const none;
static const int unproved = INT_MIN, given_up = INT_MIN;
THREAD_LOCAL struct free_lists free_lists = {.own = &none};
const volatile int *_Atomic free_lists_extra_bytes = &unproved;

/* Finds the thread-local variable of libgc's that points to these lists. */
static int find_variable(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                         void *lists)
{
	free_lists_t *const *words = module->dlpi_tls_data;
	if (!words || module_span(module->dlpi_phdr).start !=
	                      module_span((const void *)libgc.GC_malloc_kind).start)
		return 0;
	for (const ElfW(Phdr) *segment = module->dlpi_phdr;
	     segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
		for (size_t i = 0;
		     segment->p_type == PT_TLS && i < segment->p_memsz / sizeof(void *); i++)
			if (words[i] == lists)
				free_lists.own = &words[i];
	return 1;
}

/* With manual dirty bits, libgc must be told of each change to a list. */
static bool has_usual_rules(void)
{
	return release_allows_shortcuts() && libgc.alone && libgc.all_interior_pointers &&
	       libgc_contains((const void *)libgc.GC_malloc_kind) &&
	       !(libgc.GC_get_manual_vdb_allowed && libgc.GC_get_manual_vdb_allowed()) &&
	       libgc.GC_get_size_map_at(1) == GC_GRANULE_BYTES;
}

/*
 * The lists for GC_I_NORMAL follow those for pointer-free objects. So if a GC_I_NORMAL list lies
 * where free_lists_t has it, counted from the address in libgc's variable, then libgc was built
 * with as many lists as the runtime. A pointer-free list would prove nothing. Neither would the
 * lists for sizes of 0 and 1 granule, which are filled alike, or the local variable of
 * GC_malloc_many().
 *
 * libgc's table of sizes shows whether it was adding a byte to each size when it started. That
 * stays true while GC_all_interior_pointers keeps its value, which free_lists_take() checks.
 */
void free_lists_learn(size_t size, int kind, void **list)
{
	const size_t granules = size / GC_GRANULE_BYTES;
	if (free_lists.was_sought || kind != GC_I_NORMAL || granules < 2 ||
	    granules >= GC_TINY_FREELISTS || stack_is_innermost(list))
		return;
	free_lists.was_sought = true;
	if (!has_usual_rules())
		return;
	free_lists.extra_bytes = libgc.GC_get_size_map_at(GC_GRANULE_BYTES) > GC_GRANULE_BYTES;
	atomic_compare_exchange_strong(&free_lists_extra_bytes, &(const volatile int *){&unproved},
	                               libgc.all_interior_pointers);
	dl_iterate_phdr(find_variable, list - granules - GC_TINY_FREELISTS);
}

void free_lists_give_up(void)
{
	free_lists_extra_bytes = &given_up;
}
