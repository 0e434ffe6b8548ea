#include "process.h"

#include <sys/mman.h>
#include <unistd.h>

THREAD_LOCAL struct gclife_note gclife_note;
struct wiped_on_fork wiped_on_fork;

static pid_t own_pid;
static _Atomic bool has_filter;

void process_claim(void)
{
	wiped_on_fork.intact = true;
	if (!own_pid)
		madvise(&wiped_on_fork, sizeof wiped_on_fork, MADV_WIPEONFORK);
	own_pid = getpid();
}

bool process_is_claimed(void)
{
	return own_pid;
}

bool process_is_own(void)
{
	return own_pid == getpid();
}

void process_set_sandboxed(bool is_sandboxed)
{
	has_filter = is_sandboxed;
}

bool process_is_sandboxed(void)
{
	return has_filter;
}
