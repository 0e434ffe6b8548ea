/*
 * Threads allocate while main returns. The first argument is their number. With a second argument,
 * main prints its pid and waits for a signal. Each thread holds one object, so only a few are alive.
 */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct garbage {
	long x[6];
};
static void *w(void *u)
{
	void *volatile p;
	for (;;)
		p = GC_MALLOC(sizeof(struct garbage));
}
int main(int c, char **v)
{
	GC_INIT();
	pthread_t t;
	for (int i = 0; i < atoi(v[1]); i++)
		pthread_create(&t, 0, w, 0);
	while (GC_get_gc_no() < 20)
		usleep(1000);
	if (c > 2) {
		dprintf(STDOUT_FILENO, "%d\n", getpid());
		pause();
	}
	return 0;
}
