/* Forks without telling libgc. That is safe, because the child never collects. */
#define GC_THREADS
#include <gc.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static void *idle(void *unused) { for (;;) pause(); }
void *volatile keep;
int main(void)
{
	GC_set_handle_fork(0);
	GC_INIT();
	GC_expand_hp(64 << 20);
	GC_set_min_bytes_allocd(32 << 20);
	pthread_t thread;
	pthread_create(&thread, 0, idle, 0);
	keep = GC_MALLOC(16);
	usleep(100000);
	if (!fork()) {
		for (int i = 0; i < 20000; i++) keep = GC_MALLOC(64);
		_exit(0);
	}
	int status;
	wait(&status);
	printf("child status %d\n", status);
}
