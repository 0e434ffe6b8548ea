/* Makes user namespaces, which a process with threads cannot. */
#define _GNU_SOURCE
#include <gc.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>
int main(void)
{
	GC_INIT();
	GC_MALLOC(16);
	fflush(0);
	if (!fork()) {
		printf("child unshare: %s\n", unshare(CLONE_NEWUSER) ? strerror(errno) : "ok");
		return 0;
	}
	wait(0);
	int r = unshare(CLONE_NEWUSER);
	printf("main unshare: %s\n", r ? strerror(errno) : "ok");
	return !!r;
}
