#include "runtime_memory.h"

#include "recorder/outside/tracked.h"

#include <unistd.h>

enum { SECTIONS_AT_ONCE = 256, SMALLEST_BLOCK = 512 };

static void add_regions(const struct image *image, uintptr_t table, GArray *ranges)
{
	const size_t used = table ? image_word(image, table + offsetof(struct own_regions, used))
	                          : 0,
	             count = MIN(used, MOST_OWN_REGIONS);
	g_autofree struct range *entries = g_new0(struct range, count + 1);
	image_read(image, table + offsetof(struct own_regions, entries), entries,
	           count * sizeof *entries);
	for (size_t i = 0; i < count; i++)
		if (entries[i].start)
			ranges_extend(ranges, entries[i]);
}

static bool is_own_file(const char *path)
{
	return g_str_has_prefix(path, "/dev/shm/gclife-") || strstr(path, "/lttng-ust-wait") ||
	       strstr(path, "/shm-ust-consumer") || strstr(path, "/ust-shm-tmp");
}

GArray *runtime_memory_own(const struct image *image, const GArray *modules)
{
	const uint64_t page = (uint64_t)getpagesize();
	GArray *ranges = ranges_new();
	FOR_EACH_ITEM (const struct loaded_module, module, modules)
		if (MODULE_IS_NAMED(module, "libgclife", "liblttng-ust"))
			ranges_extend(ranges,
			              (struct range){module->range.start,
			                             (module->range.end + page - 1) / page * page});
	if (!ranges->len)
		return ranges;
	FOR_EACH_ITEM (const struct mapping, mapping, image->mappings)
		if (mapping->is_shared && is_own_file(mapping->path))
			ranges_extend(ranges, mapping->range);
	add_regions(image, tracked_read_view(image, modules).own_regions, ranges);
	return ranges;
}

struct range runtime_memory_libgc_arrays(const struct image *image, const GArray *modules)
{
	const uintptr_t place = tracked_read_view(image, modules).libgc_arrays;
	struct range arrays;
	return place && image_read(image, place, &arrays, sizeof arrays) ? arrays
	                                                                 : (struct range){0};
}

/* Returns the sections if they are whole blocks that are mapped, and add up to the heap's size. */
static GArray *read_sections(const struct image *image, uintptr_t table, uint64_t heap_size)
{
	struct section {
		uintptr_t start, size;
	} sections[SECTIONS_AT_ONCE];
	g_autoptr(GArray) heap = ranges_new();
	for (size_t count = 0, i = 0; heap_size; i++, table += sizeof *sections) {
		if (i == count) {
			count = image->read(image, table, sections,
			                    heap->len ? sizeof sections : sizeof *sections) /
			        sizeof *sections;
			i = 0;
		}
		if (!count)
			return NULL;
		const struct section section = sections[i];
		if (!section.size || section.size > heap_size ||
		    (section.start | section.size) % SMALLEST_BLOCK ||
		    !image_mapping(image, section.start))
			return NULL;
		ranges_extend(heap, (struct range){section.start, section.start + section.size});
		heap_size -= section.size;
	}
	ranges_merge(heap);
	return g_steal_pointer(&heap);
}

/*
 * Since libgc 8.2, the first word of GC_arrays is the heap's size. The variable ends with the
 * address of the table of sections, the tables of roots and of exclusions, which have one of three
 * sizes, and the top index. libgc adds a section to the table before it adds to the size.
 */
GArray *runtime_memory_heap(const struct image *image, struct range libgc_arrays)
{
	enum { BYTES_PER_ROOT = 4 * sizeof(uintptr_t) + sizeof(struct range) / 4 };
	GArray *heap = NULL;
	for (size_t roots = 512; libgc_arrays.start && roots <= 8192 && !heap; roots *= 4) {
		const uintptr_t place =
		        libgc_arrays.end - TOP_INDEX_BYTES - roots * BYTES_PER_ROOT - sizeof place;
		const uint64_t size = image_word(image, libgc_arrays.start);
		if (range_contains(libgc_arrays, place))
			heap = read_sections(image, image_word(image, place), size);
	}
	return heap;
}
