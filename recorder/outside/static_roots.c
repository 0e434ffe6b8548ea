#include "static_roots.h"

#include "inspect/languages/language.h"
#include "inspect/target_module.h"

static GArray *readable_words(const struct heap *heap, struct range range)
{
	GArray *parts = ranges_new();
	image_clip(heap->image, range, parts);
	FOR_EACH_ITEM (struct range, part, parts) {
		part->end = part->end / HEAP_WORD * HEAP_WORD;
		part->start = MIN(part->end, (part->start + HEAP_WORD - 1) / HEAP_WORD * HEAP_WORD);
	}
	ranges_merge(parts);
	return parts;
}

void static_roots_add_range(struct heap *heap, struct range range, struct root_words model)
{
	g_autoptr(GArray) parts = readable_words(heap, range);
	FOR_EACH_ITEM (const struct range, part, parts) {
		model.range = *part;
		if ((model.words = heap_order_copy(heap, *part)))
			g_array_append_val(heap->roots, model);
	}
}

/* ECL has libgc ignore static data, and pushes its own symbols and each compiled file's constants.
 */
static bool is_of_ecl(const struct heap *heap, const struct loaded_module *module)
{
	return MODULE_IS_NAMED(module, "libecl.so") ||
	       module_needs(&heap->target, &module->inspected, "libecl.so");
}

/* The runtime keeps its own data and LTTng's out of the roots, through a callback. */
static GArray *find_roots(const struct heap *heap)
{
	g_autoptr(GArray) roots = ranges_new(), excluded = ranges_new();
	const bool has_modules = libgc_read_roots(&heap->arrays, heap->image, roots);
	libgc_read_exclusions(&heap->arrays, heap->image, excluded);
	FOR_EACH_ITEM (const struct loaded_module, module, heap->modules)
		if ((has_modules || is_of_ecl(heap, module)) &&
		    !MODULE_IS_NAMED(module, "libgclife", "lttng-provider", "liblttng-ust"))
			module_add_data(module, roots);
	return ranges_without(roots, excluded);
}

static void add_set(struct heap *heap, const GArray *ranges, enum heap_root kind)
{
	FOR_EACH_ITEM (const struct range, range, ranges)
		static_roots_add_range(heap, *range, (struct root_words){.kind = kind});
}

/* libgc's own structures are looked for in its static data, even where that is not a root. */
static void copy_libgc_data(struct heap *heap, GArray *roots)
{
	g_autoptr(GArray) rest = ranges_without(heap->libgc_data, roots);
	FOR_EACH_ITEM (const struct range, range, rest) {
		g_autoptr(GArray) parts = readable_words(heap, *range);
		FOR_EACH_ITEM (const struct range, part, parts)
			heap_order_copy(heap, *part);
	}
}

static void add_pushed(struct module_range range, void *heap)
{
	static_roots_add_range(heap, (struct range){range.start, range.start + range.size},
	                       (struct root_words){.kind = HEAP_ROOT_PUSHED});
}

void static_roots_add_pushed(struct heap *heap)
{
	FOR_EACH_ITEM (const struct loaded_module, module, heap->modules)
		if (objects_of_ecl.is_in(&heap->target, &module->inspected))
			objects_of_ecl.list_roots(&heap->target, &module->inspected, add_pushed,
			                          heap);
}

void static_roots_add(struct heap *heap)
{
	const struct loaded_module *libgc = modules_at(heap->modules, heap->arrays.top_index);
	g_autoptr(GArray) roots = find_roots(heap), shared = ranges_new();
	if (libgc)
		module_add_data(libgc, heap->libgc_data);
	if (libgc && MODULE_IS_NAMED(libgc, "libgc.", "libgc-"))
		module_add_data(libgc, shared);
	g_autoptr(GArray) programs = ranges_without(roots, shared),
	                  libgcs = ranges_without(roots, programs);
	add_set(heap, programs, HEAP_ROOT_STATIC);
	add_set(heap, libgcs, HEAP_ROOT_COLLECTOR);
	copy_libgc_data(heap, roots);
	g_array_append_vals(heap->static_roots, roots->data, roots->len);
}
