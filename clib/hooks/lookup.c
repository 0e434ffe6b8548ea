/*
 * The hook on dlsym(), which does not see the version that the hooks on libgc have. What it finds
 * depends on who calls it, so each call but those for libgc's functions is passed on by a jump.
 */
#include "base/libc.h"
#include "base/settings.h"
#include "rebind.h"

static struct link_map *map_of(const void *address)
{
	struct dl_find_object found;
	return module_find(address, &found) ? found.dlfo_link_map : _r_debug.r_map;
}

/* In a module and the libraries that it needs. */
static void *find_from(const struct link_map *map, const char *name)
{
	void *handle = dlopen(*map->l_name ? map->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
	void *found = handle ? libc_dlsym()(handle, name) : NULL;
	if (handle)
		libc()->dlclose(handle);
	return found;
}

/* What the caller's own look-up would give. */
static void *find_for(const void *caller, void *handle, const char *name)
{
	const struct link_map *map = map_of(caller);
	if (handle != RTLD_NEXT) {
		void *found = libc_dlsym()(handle, name);
		return found || handle != RTLD_DEFAULT ? found : find_from(map, name);
	}
	for (const struct link_map *next = map->l_next; next; next = next->l_next) {
		void *found = runtime_contains(next->l_ld) ? NULL : find_from(next, name);
		if (found && map_of(found) == next)
			return found;
	}
	void *needed = find_from(map, name); /* a plugin's library may have been loaded before it */
	return needed && map_of(needed) != map ? needed : NULL;
}

static void *find_in_libgc(void *handle, const char *name)
{
	const int error = errno;
	void *found = find_for(CALLER, handle, name);
	if (!found) {
		libc_dlsym()(handle, name); /* for dlerror() */
		return NULL;
	}
	const struct hook *hook = rebind_hook_named(name);
	if (!libgc.version && *map_of(found)->l_name && find_from(map_of(found), LIBGC_LANDMARK))
		runtime_start();
	dlerror(); /* the program must not find an error of ours there */
	errno = error;
	return found == *hook->theirs ? hook->own : found;
}

/* A sanitizer comes here before it can take any call that it intercepts, such as strncmp(). */
static __attribute__((used)) __typeof__(dlsym) *choose_lookup(void *handle, const char *name)
{
	if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && (settings.recording || libgc.version))
		rebind_new_modules();
	return name[0] == 'G' && name[1] == 'C' && rebind_hook_named(name) ? find_in_libgc
	                                                                   : libc_dlsym();
}

PROCESSOR_DISPATCH(dlsym, choose_lookup);
