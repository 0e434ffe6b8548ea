#include "libc.h"

#include "span.h"

#include <gnu/libc-version.h>
#include <link.h>

BEFORE_SANITIZERS __typeof__(dlsym) *libc_dlsym(void)
{
	static const char version[] = "GLIBC_2.34";
	static void *_Atomic function;
	if (!function)
		function = dlvsym(libc_is_hooked() ? RTLD_NEXT : RTLD_DEFAULT, "dlsym", version);
	return (__typeof__(dlsym) *)function;
}

static void *next(const char *name)
{
	void *function = libc_dlsym()(RTLD_NEXT, name);
	return function ? function : libc_dlsym()(RTLD_DEFAULT, name);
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

BEFORE_SANITIZERS bool libc_follows(const void *dynamic)
{
	const struct span theirs = module_span(gnu_get_libc_version());
	const struct link_map *map = _r_debug.r_map;
	while (map && map->l_ld != dynamic && !span_contains(theirs, map->l_ld))
		map = map->l_next;
	return map && map->l_ld == dynamic;
}

BEFORE_SANITIZERS bool libc_is_hooked(void)
{
	return libc_follows(_DYNAMIC);
}
