/* Allocates under a filter that allows few system calls. */
#define _GNU_SOURCE
#include <gc.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>
#define OK(n) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##n, 0, 1), BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
int main(void)
{
	GC_INIT();
	void *volatile p = GC_MALLOC(16);
	puts("start");
	struct sock_filter f[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	                          OK(read),
	                          OK(write),
	                          OK(close),
	                          OK(mmap),
	                          OK(munmap),
	                          OK(mprotect),
	                          OK(madvise),
	                          OK(brk),
	                          OK(futex),
	                          OK(rt_sigprocmask),
	                          OK(rt_sigaction),
	                          OK(rt_sigreturn),
	                          OK(clock_gettime),
	                          OK(getpid),
	                          OK(gettid),
	                          OK(newfstatat),
	                          OK(exit),
	                          OK(exit_group),
	                          BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	if (prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){sizeof f / sizeof *f, f}))
		return 9;
	for (int i = 0; i < 1000000; i++)
		p = GC_MALLOC(16);
	puts("done");
	return 0;
}
