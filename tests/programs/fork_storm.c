/* One thread allocates, and so collects, while another forks. It prints how many it made. */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int forks;
static long made;

static void *allocate(void *unused)
{
	while (forks < 100)
		made += GC_MALLOC(500) != NULL;
	return unused;
}

int main(void)
{
	pthread_t thread;
	GC_INIT();
	pthread_create(&thread, NULL, allocate, NULL);
	for (; forks < 100; forks++) {
		if (fork() == 0)
			_exit(0);
		wait(NULL);
	}
	pthread_join(thread, NULL);
	printf("%ld\n", made);
}
