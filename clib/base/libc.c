#include "libc.h"

#include "span.h"

#include <gnu/libc-version.h>
#include <link.h>

static void *next(const char *name)
{
	void *function = dlsym(RTLD_NEXT, name);
	return function ? function : dlsym(RTLD_DEFAULT, name);
}

#define BIND(name) *(void **)&functions.name = next(#name);

const struct libc *libc(void)
{
	static struct libc functions;
	static _Atomic bool bound;
	if (!LIKELY(bound)) {
		LIBC_FUNCTIONS(BIND)
		bound = true;
	}
	return &functions;
}

bool libc_is_hooked(void)
{
	const struct span theirs = module_span(gnu_get_libc_version());
	const struct link_map *map = _r_debug.r_map;
	while (map && map->l_ld != _DYNAMIC && !span_contains(theirs, map->l_ld))
		map = map->l_next;
	return map && map->l_ld == _DYNAMIC;
}
