/*
 * So many threads allocate while main returns, or with a second argument waits for a signal. Each holds
 * one object, so only a few are alive.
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
	usleep(200000);
	if (c > 2)
		pause();
	return 0;
}
