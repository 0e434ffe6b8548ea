#include "free_lists.h"

static free_lists_t *const none;
THREAD_LOCAL struct free_lists free_lists = {.own = &none};

/* Looks among libgc's thread-local variables for the one that leads to these lists. */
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

/* The first two lists have objects of one size. With manual dirty bits, libgc must be told of each
 * change. */
void free_lists_learn(size_t size, int kind, void **list)
{
	const size_t granules = size / GC_GRANULE_BYTES;
	if (free_lists.was_sought || (unsigned)kind > GC_I_NORMAL || granules < 2 ||
	    granules >= GC_TINY_FREELISTS || !libgc_is_usable() || !libgc.alone)
		return;
	free_lists.was_sought = true;
	if (!libgc_contains((const void *)libgc.GC_malloc_kind) ||
	    libgc.GC_get_manual_vdb_allowed() || libgc.GC_get_size_map_at(1) != GC_GRANULE_BYTES)
		return;
	free_lists.rounding =
	        GC_GRANULE_BYTES - (libgc.GC_get_size_map_at(GC_GRANULE_BYTES) == GC_GRANULE_BYTES);
	dl_iterate_phdr(find_variable, list - granules - (size_t)kind * GC_TINY_FREELISTS);
}
