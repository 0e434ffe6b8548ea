#include "rebind.h"

#include "base/activity.h"
#include "base/dynamic.h"
#include "base/libc.h"
#include "base/process.h"
#include "base/settings.h"
#include "lifecycle/recording.h"

#include <alloca.h>

struct pass {
	/* For each hook, whether the loader would bind the name to a library other than libgc. */
	bool *is_preempted;
	bool has_skipped;  /* a module was skipped because another thread is still loading it */
	bool found_bypass; /* some word already pointed directly to libgc */
	bool has_failed;
};

static _Atomic uint64_t modules_seen;

const struct hook *rebind_hook_named(const char *name)
{
	if (strncmp(name, "GC_", strlen("GC_")) != 0)
		return NULL;
	for (const struct hook *hook = __start_hooks; hook < __stop_hooks; hook++)
		if (strcmp(hook->name, name) == 0)
			return hook;
	return NULL;
}

/*
 * Returns true if a module other than libgc provides the first definition of the hook's name. An
 * executable that only takes the function's address does not count: dlsym() then finds its PLT
 * entry, but the symbol is still undefined.
 */
static bool is_preempted(const struct hook *hook)
{
	Dl_info info;
	const ElfW(Sym) *symbol = NULL;
	const void *first = libc_dlsym()(RTLD_DEFAULT, hook->name);
	return first && first != *hook->theirs &&
	       !(dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
	         symbol->st_shndx == SHN_UNDEF);
}

/*
 * Points a word at the hook if it points to libgc, or would do so once it is bound. With lazy
 * binding, a function's word points into its own module until the first call.
 */
static void rebind(const struct dl_phdr_info *module, struct binding binding, void *data)
{
	struct pass *pass = data;
	const struct hook *hook = rebind_hook_named(binding.name);
	if (!hook || !*hook->theirs || (binding.is_defined && !libgc_contains(binding.word)))
		return;
	const void *target = (const void *)*binding.word;
	const bool is_bypass = target == *hook->theirs,
	           is_unbound = binding.is_call && span_contains(module_span(binding.word), target);
	pass->found_bypass |= is_bypass;
	if (is_bypass || (is_unbound && !pass->is_preempted[hook - __start_hooks]))
		pass->has_failed |= !dynamic_patch(module, binding.word, (uintptr_t)hook->own);
}

/*
 * The loader makes a module known to _dl_find_object() only after relocating it. So a module that
 * is not found there is still being loaded, and is skipped.
 */
static int rebind_module(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                         void *data)
{
	const void *entry = dynamic_entry(module, DT_SYMTAB);
	if (entry && !module_span(entry).end)
		((struct pass *)data)->has_skipped = true;
	else if (entry && !runtime_contains(entry))
		dynamic_visit_bindings(module, rebind, data);
	return 0;
}

/*
 * Recognises libgc by its file name. Looking for one of its symbols is unsafe here, because a
 * failed look-up calls malloc, which may be the function that the program is looking up.
 */
static int is_libgc(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                    __attribute__((unused)) void *data)
{
	const char *name = basename(module->dlpi_name);
	return strncmp(name, "libgc", strlen("libgc")) == 0 && strchr(".-", name[strlen("libgc")]);
}

/* Rebinds all modules if any are new. Returns true if calls may have bypassed the hooks. */
static bool run_pass(void)
{
	const uint64_t modules = dynamic_loads().added;
	if (atomic_exchange(&modules_seen, modules) == modules)
		return false;
	const bool was_bound = libgc.version;
	if ((!was_bound && !dl_iterate_phdr(is_libgc, NULL)) || !runtime_start() || !libgc.version)
		return false;
	struct pass pass = {.is_preempted = alloca((size_t)(__stop_hooks - __start_hooks))};
	for (const struct hook *hook = __start_hooks; hook < __stop_hooks; hook++)
		pass.is_preempted[hook - __start_hooks] = *hook->theirs && is_preempted(hook);
	dlerror(); /* clear any error, so that the program does not see it */
	dl_iterate_phdr(rebind_module, &pass);
	if (pass.has_skipped)
		modules_seen = 0;
	if (pass.has_failed || (!was_bound && libgc.GC_get_total_bytes() > 0))
		recording_note_bypass();
	return pass.found_bypass;
}

void rebind_new_modules(void)
{
	const int error = errno;
	run_pass();
	errno = error;
}

/*
 * Modules are rebound at startup only under `gclife record`. Otherwise the runtime may have been
 * loaded long after the program began, as a dependency of a plugin.
 */
__attribute__((constructor)) static void rebind_at_start(void)
{
	runtime_prepare();
	if (libgc.version)
		modules_seen = dynamic_loads().added;
	else if (settings.recording)
		rebind_new_modules();
}

/*
 * A module is rebound only when the program calls dlsym(). If a last pass still finds a word that
 * points to libgc, allocations may have been missed, and the recording says so.
 */
__attribute__((destructor)) static void check_at_exit(void)
{
	if ((settings.recording || libgc.version) && activity_is_plain() &&
	    !process_is_sandboxed() && run_pass() && libgc.GC_get_total_bytes() > 0)
		recording_note_bypass();
}
