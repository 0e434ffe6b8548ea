#include "warning.h"

#include "libgc/libgc.h"
#include "log.h"

static THREAD_LOCAL bool has_warned;
static void on_warning(char *message, GC_word argument);
static struct shared_hook hook = SHARED_HOOK(warn_proc, on_warning);

/*
 * libgc warns from within the allocation concerned. Interrupting the log sends that allocation's
 * birth down the slow path, which reports the warning with its site.
 */
static void on_warning(char *message, GC_word argument)
{
	if (strstr(message, "Repeated allocation of very large block")) {
		has_warned = true;
		log_interrupt();
	}
	((GC_warn_proc)PEEK(hook.program))(message, argument);
}

bool warning_take_large_block(size_t size)
{
	const bool had_warned = has_warned && size > libgc_block_size();
	has_warned = false;
	return had_warned;
}

struct shared_hook *warning_shared_hook(void)
{
	return &hook;
}
