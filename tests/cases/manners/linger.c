/* Forks while another thread is in a slow close(), and times that. */
#define GC_THREADS
#include <gc.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
static double now(void)
{
	struct timespec t;
	clock_gettime(CLOCK_MONOTONIC, &t);
	return t.tv_sec + t.tv_nsec / 1e9;
}
static int s;
static void *c(void *u)
{
	close(s);
	return u;
}
int main(void)
{
	GC_INIT();
	void *volatile p = GC_MALLOC(16);
	struct sockaddr_in a = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
	socklen_t l = sizeof a;
	int L = socket(AF_INET, SOCK_STREAM, 0);
	bind(L, (void *)&a, l);
	listen(L, 1);
	getsockname(L, (void *)&a, &l);
	s = socket(AF_INET, SOCK_STREAM, 0);
	connect(s, (void *)&a, l);
	static char b[65536];
	while (send(s, b, sizeof b, MSG_DONTWAIT) > 0)
		;
	setsockopt(s, SOL_SOCKET, SO_LINGER, &(struct linger){1, 4}, sizeof(struct linger));
	pthread_t t;
	pthread_create(&t, 0, c, 0);
	usleep(200000);
	double t0 = now();
	close(open("/dev/null", 0));
	double t1 = now();
	fflush(0);
	if (!fork())
		_exit(0);
	wait(0);
	printf("close %.2f s, fork %.2f s\n", t1 - t0, now() - t1);
}
