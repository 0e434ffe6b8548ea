#include "process.h"

#include "kernel.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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

pid_t process_copy(void)
{
	return (pid_t)kernel_call(SYS_clone, 0, 0, 0, 0, 0);
}

void process_become_copy(void)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	kernel_call(SYS_prctl, PR_SET_DUMPABLE, 0);
	kernel_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
	wiped_on_fork.intact = true;
}

void process_set_sandboxed(bool is_sandboxed)
{
	has_filter = is_sandboxed;
}

bool process_is_sandboxed(void)
{
	return has_filter;
}
