#include "libgc.h"

#include "module.h"

#include <dlfcn.h>
#include <link.h>

struct libgc libgc;
static struct span libgc_span, runtime_span;

#define ALLOCATOR_ROW(name, params, args, bytes) FUNCTION_ROW(name)
#define FUNCTION_ROW(name) {#name, offsetof(struct libgc, name)},

static const struct {
	const char *name;
	size_t offset;
} bindings[] = {
        /* clang-format off */
	LIBGC_FUNCTIONS(FUNCTION_ROW)
	LIBGC_ALLOCATORS(ALLOCATOR_ROW)
	LIBGC_REFILLERS(ALLOCATOR_ROW)
	LIBGC_REALLOCATORS(ALLOCATOR_ROW)
        /* clang-format on */
};

/* A symbol that every libgc has and that we do not hook. */
static const char landmark[] = "GC_init";

bool libgc_follows(void)
{
	return dlsym(RTLD_NEXT, landmark) != NULL;
}

/* A libgc that came by dlopen, by itself or with a plugin, is outside the global scope. */
static void *open_local_libgc(void)
{
	for (struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
		void *handle = *map->l_name ? dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
		if (!handle)
			continue;
		if (span_contains(module_span(map->l_ld), dlsym(handle, landmark)))
			return handle;
		dlclose(handle);
	}
	return RTLD_NEXT;
}

static const char *end_of_variable(const char *start)
{
	Dl_info info;
	const ElfW(Sym) *symbol = NULL;
	return start && dladdr1(start, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol ? start + symbol->st_size : NULL;
}

void libgc_bind(void)
{
	void *scope = libgc_follows() ? RTLD_NEXT : open_local_libgc();
	for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++) {
		void *function = dlsym(scope, bindings[i].name);
		memcpy((char *)&libgc + bindings[i].offset, &function, sizeof function);
	}
	libgc_span = module_span(dlsym(scope, landmark));
	libgc.arrays_end = end_of_variable(dlsym(scope, "GC_arrays"));
	runtime_span = module_span(&libgc);
	libgc.alone = libgc.GC_malloc_kind && libgc_contains(dlsym(scope, "GC_malloc")) &&
	              libgc_contains(dlsym(scope, "GC_malloc_atomic"));
}

bool libgc_contains(const void *code)
{
	return span_contains(libgc_span, code);
}

bool runtime_contains(const void *code)
{
	return span_contains(runtime_span, code);
}
