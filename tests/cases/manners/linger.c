/* Forks while another thread is in a slow close(), and says whether the fork waited for that. */
#define GC_THREADS
#include <gc.h>
#include <arpa/inet.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>
static int s;
static _Atomic int has_closed;
static void *c(void *u)
{
	close(s);
	has_closed = 1;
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
	setsockopt(s, SOL_SOCKET, SO_LINGER, &(struct linger){1, 30}, sizeof(struct linger));
	pthread_t t;
	pthread_create(&t, 0, c, 0);
	while (fcntl(s, F_GETFD) >= 0) /* the descriptor goes first, and then close() lingers */
		usleep(1000);
	close(open("/dev/null", 0));
	if (!fork())
		_exit(0);
	wait(0);
	puts(has_closed ? "the fork waited" : "the close still lingers");
	close(accept(L, 0, 0)); /* this resets the connection, which ends the lingering */
	pthread_join(t, 0);
}
