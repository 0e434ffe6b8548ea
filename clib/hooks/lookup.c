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

static void *defined_in(const struct link_map *map, const char *name)
{
	struct target_module module;
	return module_describe(map->l_ld, &module)
	               ? (void *)module_symbol(&target_valid_memory, &module, name).address
	               : NULL;
}

/*
 * Looks a name up in a plugin and in the libraries that it depends on. A module that precedes the C
 * library has only global ones. It may be a profiler that is still starting, for which dlopen()
 * would hang, or run other libraries' constructors early.
 */
static void *find_from(const struct link_map *map, const char *name)
{
	void *handle =
	        libc_follows(map->l_ld) ? NULL : dlopen(map->l_name, RTLD_LAZY | RTLD_NOLOAD);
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
		void *found = next->l_ld == _DYNAMIC ? NULL : defined_in(next, name);
		if (found)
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
	/*
	 * A profiler may ask before the runtime's constructor has run, while it cannot bear the
	 * loading of a library. The start is then left to that constructor.
	 */
	const bool is_early = !libgc.version && libgc_follows();
	if (!is_early && !libgc.version && find_from(map_of(found), LIBGC_LANDMARK))
		runtime_start();
	const void *theirs = is_early ? libgc_function_that_follows(name) : *hook->theirs;
	dlerror(); /* clear any error, so that the program does not see it */
	errno = error;
	return found == theirs ? hook->own : found;
}

/*
 * This compares characters by hand, because a sanitizer calls dlsym() before its interceptors for
 * functions such as strncmp() are ready.
 */
static __attribute__((used)) BEFORE_SANITIZERS __typeof__(dlsym) *choose_lookup(void *handle,
                                                                                const char *name)
{
	if (handle != RTLD_DEFAULT && handle != RTLD_NEXT && (settings.recording || libgc.version))
		rebind_new_modules();
	return name[0] == 'G' && name[1] == 'C' && rebind_hook_named(name) ? find_in_libgc
	                                                                   : libc_dlsym();
}

PROCESSOR_DISPATCH(dlsym, choose_lookup);
