/* The thread-local note that instrumented code leaves for a hook, and how that code finds it. */
#include "base/dynamic.h"

#include <sys/auxv.h>

EXPORT uintptr_t gclife_note_offset(void);
uintptr_t gclife_note_offset(void)
{
	return (uintptr_t)&gclife_note - (uintptr_t)__builtin_thread_pointer();
}

/* gclife_type(), for a language that cannot include the header. */
EXPORT void gclife_note_type(const char *name);
void gclife_note_type(const char *name)
{
	gclife_note.gclife_type = name;
}

EXPORT const char *gclife_release(void);
const char *gclife_release(void)
{
	return PACKAGE_VERSION;
}

/* Objects from gclife 0.1 test this symbol, and then write to gclife_note by name. */
EXPORT const char *gclife_version(void) __attribute__((alias("gclife_release")));

struct old_bindings {
	uintptr_t *version, *note;
};

static void find_old_binding(__attribute__((unused)) const struct dl_phdr_info *module,
                             struct binding binding, void *data)
{
	struct old_bindings *old = data;
	if (strcmp(binding.name, "gclife_version") == 0 && !binding.is_call)
		old->version = binding.word;
	if (strcmp(binding.name, "gclife_note") == 0)
		old->note = binding.word;
}

/*
 * Where such an object is linked into an executable without libgclife, bfd and gold put gclife_note
 * at the thread pointer itself. A write there would crash the program, so it must not find us.
 */
__attribute__((constructor(101))) static void hide_from_code_without_note(void)
{
	const struct dl_phdr_info executable = {.dlpi_addr = _r_debug.r_map->l_addr,
	                                        .dlpi_phdr = (const void *)getauxval(AT_PHDR),
	                                        .dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM)};
	struct old_bindings old = {0};
	dynamic_visit_bindings(&executable, find_old_binding, &old);
	if (old.version && !old.note)
		dynamic_patch(&executable, old.version, 0);
}
