/* Allocates for some seconds, with a second argument forking too, and prints its longest stall. */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <sys/wait.h>
struct a {
	long x[3];
};
struct b {
	char c[50];
};
static volatile int stop;
static _Atomic long born;
static void h(int s)
{
	stop = 1;
}
static double worst;
static int FK;
static double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}
static void *w(void *u)
{
	unsigned s = 1;
	void *volatile p;
	double l = now();
	while (!stop) {
		for (int i = 0; i < 2000; i++) {
			p = GC_MALLOC(16 + rand_r(&s) % 200);
			p = GC_MALLOC(sizeof(struct a));
		}
		born += 4000;
		usleep(1000);
		if (FK) {
			if (!fork())
				_exit(0);
			wait(0);
		}
		double n = now();
		if (n - l > worst)
			worst = n - l;
		l = n;
	}
	return 0;
}
int main(int c, char **v)
{
	GC_INIT();
	FK = c > 2;
	signal(SIGALRM, h);
	signal(SIGINT, h);
	signal(SIGTERM, h);
	alarm(atoi(v[1]));
	pthread_t t;
	if (!FK)
		pthread_create(&t, 0, w, 0);
	w(0);
	if (!FK)
		pthread_join(t, 0);
	printf("born %ld worst stall %.1f s\n", born, worst);
}
