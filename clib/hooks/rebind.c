#include "rebind.h"

#include "base/activity.h"
#include "base/dynamic.h"
#include "base/libc.h"
#include "base/process.h"
#include "base/settings.h"
#include "lifecycle/recording.h"

#include <alloca.h>

struct pass {
	bool *is_preempted; /* by hook: another library's function would be bound, and not libgc's
	                     */
	bool has_skipped;   /* a module that another thread is still loading */
	bool found_bypass;  /* a word that led to libgc already */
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

/* An executable seems to define a function whose address it takes. */
static bool is_preempted(const struct hook *hook)
{
	Dl_info info;
	const ElfW(Sym) *symbol = NULL;
	const void *first = libc_dlsym()(RTLD_DEFAULT, hook->name);
	return first && first != *hook->theirs &&
	       !(dladdr1(first, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
	         symbol->st_shndx == SHN_UNDEF);
}

/* Until its first call, a function's word leads back into the module. */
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

/* The loader makes a module known to _dl_find_object() once it has relocated it. */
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

/* A look-up that fails calls malloc, which may be what the program is looking up. So go by names.
 */
static int is_libgc(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                    __attribute__((unused)) void *data)
{
	const char *name = basename(module->dlpi_name);
	return strncmp(name, "libgc", strlen("libgc")) == 0 && strchr(".-", name[strlen("libgc")]);
}

/* Says whether calls may have passed the hooks by. */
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
	dlerror(); /* the program must not find an error of ours there */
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

/* Outside `gclife record` we may have come long after the program began, as a plugin's library. */
__attribute__((constructor)) static void rebind_at_start(void)
{
	runtime_prepare();
	if (libgc.version)
		modules_seen = dynamic_loads().added;
	else if (settings.recording)
		rebind_new_modules();
}

/* A module in which the program looked nothing up has had its own way with libgc. */
__attribute__((destructor)) static void check_at_exit(void)
{
	if ((settings.recording || libgc.version) && activity_is_plain() &&
	    !process_is_sandboxed() && run_pass() && libgc.GC_get_total_bytes() > 0)
		recording_note_bypass();
}
