/*
 * The hook on dlsym(). The real dlsym() ignores the symbol version that the hooks on libgc have, so
 * it would return libgc's own functions. The result of dlsym() depends on its caller's address, so
 * every other look-up is passed on by a jump, which keeps the return address.
 */
#include "base/libc.h"
#include "base/settings.h"
#include "rebind.h"

static struct link_map *map_of(const void *address)
{
	struct dl_find_object found;
	return module_find(address, &found) ? found.dlfo_link_map : _r_debug.r_map;
}

/* Looks a name up in a module and in the libraries that the module depends on. */
static void *find_from(const struct link_map *map, const char *name)
{
	void *handle = dlopen(*map->l_name ? map->l_name : NULL, RTLD_LAZY | RTLD_NOLOAD);
	void *found = handle ? libc_dlsym()(handle, name) : NULL;
	if (handle)
		libc()->dlclose(handle);
	return found;
}

/* Returns what dlsym() would return if `caller` had called it directly. */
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
	/* A plugin's dependency may have been loaded before the plugin itself. */
	void *needed = find_from(map, name);
	return needed && map_of(needed) != map ? needed : NULL;
}

static void *find_in_libgc(void *handle, const char *name)
{
	const int error = errno;
	void *found = find_for(CALLER, handle, name);
	if (!found) {
		/* Repeat the failure, to set the message for dlerror(). */
		libc_dlsym()(handle, name);
		return NULL;
	}
	const struct hook *hook = rebind_hook_named(name);
	if (!libgc.version && *map_of(found)->l_name && find_from(map_of(found), LIBGC_LANDMARK))
		runtime_start();
	dlerror(); /* clear any error, so that the program does not see it */
	errno = error;
	return found == *hook->theirs ? hook->own : found;
}

/*
 * This compares characters by hand, because a sanitizer calls dlsym() before its interceptors for
 * functions such as strncmp() are ready.
 */
static __attribute__((used)) __typeof__(dlsym) *choose_lookup(void *handle, const char *name)
{
	if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && (settings.recording || libgc.version))
		rebind_new_modules();
	return name[0] == 'G' && name[1] == 'C' && rebind_hook_named(name) ? find_in_libgc
	                                                                   : libc_dlsym();
}

PROCESSOR_DISPATCH(dlsym, choose_lookup);
