/* Allocates in one thread and forks in another, until its input ends. Prints how often that went
 * wrong. */
#define GC_THREADS
#include <gc.h>

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static _Atomic int faults;

static int goes_on(void)
{
	return poll(&(struct pollfd){.events = POLLIN}, 1, 1) <= 0;
}

static void *allocate(void *unused)
{
	while (goes_on()) {
		errno = EDOM;
		faults += !GC_MALLOC(16) || errno != EDOM;
	}
	return unused;
}

int main(void)
{
	pthread_t thread;
	GC_INIT();
	pthread_create(&thread, NULL, allocate, NULL);
	dprintf(1, "ready\n");
	for (int status; goes_on(); faults += status != 0) {
		if (fork() == 0)
			exit(!GC_MALLOC(16));
		while (wait(&status) < 0)
			continue;
	}
	pthread_join(thread, NULL);
	printf("%d\n", faults);
}
