#include "warning.h"

#include "base/lock.h"
#include "log.h"

static bool hooked;
static _Atomic GC_warn_proc program_hook;

/* Within the allocation that it is about. */
static void on_warning(char *message, GC_word argument)
{
	if (strstr(message, "Repeated allocation of very large block")) {
		self.large_block = true;
		log_interrupt();
	}
	PEEK(program_hook)(message, argument);
}

void warning_hook(void)
{
	if (hooked)
		return;
	const GC_warn_proc present = libgc.GC_get_warn_proc();
	if (present != on_warning) /* as in collection_hook() */
		program_hook = present;
	libgc.GC_set_warn_proc(on_warning);
	hooked = true;
}

void warning_set_program_hook(GC_warn_proc hook)
{
	HOLD(LOCK_CONTROL);
	if (hooked)
		program_hook = hook;
	else
		libgc.GC_set_warn_proc(hook);
}

GC_warn_proc warning_program_hook(void)
{
	HOLD(LOCK_CONTROL);
	return hooked ? program_hook : libgc.GC_get_warn_proc();
}
