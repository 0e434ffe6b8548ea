#include "libgc.h"

#include "base/libc.h"
#include "linked_table.h"

#include <dlfcn.h>
#include <link.h>

struct libgc libgc;
enum { MAX_NEIGHBOURS = 4, OLDEST_VERSION = 0x080200 };
static struct span neighbours[MAX_NEIGHBOURS];
static size_t neighbour_count;

#define ALLOCATOR_ROW(name, params, args, bytes) FUNCTION_ROW(name)
#define DEALLOCATOR_ROW(name, params, args) FUNCTION_ROW(name)
#define FUNCTION_ROW(name) {#name, offsetof(struct libgc, name)},

static const struct {
	const char *name;
	size_t offset;
} bindings[] = {
        /* clang-format off */
	/*
	 * A failed dlsym calls malloc, which may be libgc's. So the list starts with the functions
	 * that such a malloc needs, and that every libgc has.
	 */
	FUNCTION_ROW(GC_malloc) FUNCTION_ROW(GC_malloc_atomic) FUNCTION_ROW(GC_malloc_uncollectable)
	FUNCTION_ROW(GC_free) FUNCTION_ROW(GC_realloc) FUNCTION_ROW(GC_init) FUNCTION_ROW(GC_base)
	FUNCTION_ROW(GC_exclude_static_roots) FUNCTION_ROW(GC_generic_malloc_many)
	FUNCTION_ROW(GC_invoke_finalizers) FUNCTION_ROW(GC_call_with_alloc_lock)
	FUNCTION_ROW(GC_register_has_static_roots_callback) FUNCTION_ROW(GC_generic_malloc)
	FUNCTION_ROW(GC_generic_malloc_uncollectable) FUNCTION_ROW(GC_malloc_kind)
	LIBGC_REFILLERS(ALLOCATOR_ROW)
	LIBGC_FUNCTIONS(FUNCTION_ROW)
	LIBGC_PLAIN_ALLOCATORS(ALLOCATOR_ROW)
	LIBGC_ALLOCATORS(ALLOCATOR_ROW)
	LIBGC_REALLOCATORS(ALLOCATOR_ROW)
	LIBGC_FREEING_REALLOCATORS(ALLOCATOR_ROW)
	LIBGC_DEALLOCATORS(DEALLOCATOR_ROW)
	FUNCTION_ROW(GC_debug_toggleref_add)
        /* clang-format on */
};

extern const struct linked_table linked __asm__(LINKED_TABLE)
        __attribute__((weak, visibility("default")));

bool libgc_follows(void)
{
	return &linked || libc_dlsym()(RTLD_NEXT, LIBGC_LANDMARK) != NULL;
}

/* A libgc that dlopen has loaded, alone or for a plugin, is outside the global scope. */
static void *open_local_libgc(void)
{
	for (struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		void *handle = *map->l_name ? dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
		if (!handle)
			continue;
		if (span_contains(module_span(map->l_ld), libc_dlsym()(handle, LIBGC_LANDMARK)))
			return handle;
		libc()->dlclose(handle);
	}
	return RTLD_NEXT;
}

/* The executable is left out, since it seems to define any function whose address it takes. */
static void note_neighbour(const void *function)
{
	if (function && neighbour_count < MAX_NEIGHBOURS && !libgc_contains(function) &&
	    !runtime_contains(function) && !neighbour_contains(function) &&
	    !span_contains(module_span(_r_debug.r_map->l_ld), function))
		neighbours[neighbour_count++] = module_span(function);
}

static struct linked_symbol linked_symbol(const char *name)
{
	const struct linked_symbol *symbol = linked.symbols;
	while (symbol->name && strcmp(symbol->name, name) != 0)
		symbol++;
	return *symbol;
}

void *libgc_function_that_follows(const char *name)
{
	return &linked ? linked_symbol(name).address : libc_dlsym()(RTLD_NEXT, name);
}

static struct span linked_variable(const char *name)
{
	const struct linked_symbol symbol = linked_symbol(name);
	const uintptr_t start = (uintptr_t)symbol.address;
	return (struct span){start, start ? start + symbol.size : 0};
}

static void bind_linked(void)
{
	libgc.code = (struct span){linked.code_start, linked.code_end};
	for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++) {
		void *function = linked_symbol(bindings[i].name).address;
		memcpy((char *)&libgc + bindings[i].offset, &function, sizeof function);
	}
	libgc.markers = linked_symbol("GC_parallel").address;
	libgc.disabled_count = linked_symbol("GC_dont_gc").address;
	libgc.all_interior_pointers = linked_symbol("GC_all_interior_pointers").address;
	libgc.arrays = linked_variable("GC_arrays");
	libgc.around_mmap_hint = linked_variable(LINKED_MMAP_HINT);
	libgc.alone = libgc.GC_malloc_kind;
}

static void bind_shared(void)
{
	void *scope = libgc_follows() ? RTLD_NEXT : open_local_libgc();
	libgc.code = module_span(libc_dlsym()(scope, LIBGC_LANDMARK));
	for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++) {
		void *function = libc_dlsym()(scope, bindings[i].name);
		memcpy((char *)&libgc + bindings[i].offset, &function, sizeof function);
		note_neighbour(function);
		note_neighbour(libc_dlsym()(RTLD_DEFAULT, bindings[i].name));
	}
	/* If the executable refers to one of these variables, its copy is the one in use. */
	void *variables = scope == RTLD_NEXT ? RTLD_DEFAULT : scope;
	libgc.markers = libc_dlsym()(variables, "GC_parallel");
	libgc.disabled_count = libc_dlsym()(variables, "GC_dont_gc");
	libgc.all_interior_pointers = libc_dlsym()(variables, "GC_all_interior_pointers");
	libgc.arrays = module_variable(libc_dlsym()(scope, "GC_arrays"));
	libgc.around_mmap_hint = module_data((const void *)libgc.arrays.start);
	libgc.alone = libgc.GC_malloc_kind && libgc_contains(libc_dlsym()(scope, "GC_malloc")) &&
	              libgc_contains(libc_dlsym()(scope, "GC_malloc_atomic"));
}

void libgc_bind(void)
{
	libgc.runtime_code = module_span(&libgc);
	if (&linked)
		bind_linked();
	else
		bind_shared();
	libgc.version = libgc.GC_get_version ? libgc.GC_get_version() : 0;
}

bool libgc_is_usable(void)
{
	return libgc.version >= OLDEST_VERSION;
}

/* libgc's table of sizes ends at half a block. */
size_t libgc_block_size(void)
{
	int half = 256;
	while (libgc.GC_get_size_map_at(2 * half) != SIZE_MAX)
		half *= 2;
	return 2 * (size_t)half;
}

/* The count goes below zero if a cancelled thread registers again in a key's destructor. */
int libgc_enable_fully(void)
{
	enum { DEEPEST = 10000 };
	int disabled = 0;
	for (; libgc.GC_is_disabled() && disabled < DEEPEST; disabled++)
		libgc.GC_enable();
	for (; libgc.GC_is_disabled() && disabled > -DEEPEST; disabled--)
		libgc.GC_disable();
	return disabled;
}

/* The sign is the name of an environment variable that every libgc reads. */
bool libgc_is_built_into(const void *code)
{
	static const char sign[] = "GC_INITIAL_HEAP_SIZE";
	return !libgc_contains(code) && module_has_constant(code, sign, sizeof sign);
}

bool neighbour_contains(const void *code)
{
	for (size_t i = 0; i < neighbour_count; i++)
		if (span_contains(neighbours[i], code))
			return true;
	return false;
}
