/* Exits while another thread is in sleep() (d) or poll() (p), which must not return. */
#define GC_THREADS
#include <gc.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct n {
	struct n *next;
} *volatile keep;
static void *watch(void *u)
{
	if (poll(0, 0, -1) < 0) {
		perror("poll");
		_exit(1);
	}
	return u;
}
static void *dog(void *u)
{
	sleep(600);
	fputs("watchdog: timed out\n", stderr);
	_exit(3);
	return u;
}
int main(int c, char **v)
{
	GC_INIT();
	for (int i = 0; i < (c > 2 ? atoi(v[2]) : 100); i++) {
		struct n *x = GC_MALLOC(sizeof *x);
		x->next = keep;
		keep = x;
	}
	pthread_t t;
	pthread_create(&t, 0, v[1][0] == 'p' ? watch : dog, 0);
	usleep(20000);
	return 0;
}
