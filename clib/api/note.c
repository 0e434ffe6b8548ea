/* Lets instrumented code find and set the thread-local note that it leaves for a hook. */
#include "base/runtime.h"

EXPORT uintptr_t gclife_note_offset(void);
uintptr_t gclife_note_offset(void)
{
	return (uintptr_t)&gclife_note - (uintptr_t)__builtin_thread_pointer();
}

/* Does what gclife_type() does, for a language that cannot include the header. */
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
