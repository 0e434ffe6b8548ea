/*
 * Has a thread in each of several system calls that a stop would disturb, and one that counts
 * signals. It prints a line when all have begun. Each line of input is then an order:
 *
 *   c  prints how many calls have failed or ended early, and how many signals have come
 *   t  prints how many of the timed waits have ended at least once
 *   w  starts a large write to a pipe that nobody reads yet
 *   r  reads that pipe, and prints what the write returned
 *   f  makes the first thread end, and goes on in another
 */
#define GC_THREADS
#include <gc/gc.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { TIMEOUT_MS = 1500, LARGE_WRITE = 1 << 20 };
enum { EPOLL, SIGNAL_WAIT, SLEEP, POLL, TIMED_CALLS, EPOLL_FOR_EVER, SOCKET, CALLS };

void *kept;
static _Atomic int faults, signals, has_ended[CALLS];
static int ends[2];
static pthread_t writer;

static long now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Returns true if the call ended as it should: because its time was up. */
static int wait_in(long call, int events, int socket)
{
	const struct timespec timeout = {TIMEOUT_MS / 1000, TIMEOUT_MS % 1000 * 1000000L};
	struct epoll_event event;
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	switch (call) {
	case EPOLL:
		return epoll_wait(events, &event, 1, TIMEOUT_MS) == 0;
	case SIGNAL_WAIT:
		return sigtimedwait(&set, NULL, &timeout) < 0;
	case SLEEP:
		return nanosleep(&timeout, NULL) == 0;
	case POLL:
		return poll(NULL, 0, TIMEOUT_MS) == 0;
	case SOCKET:
		return recv(socket, &event, 1, 0) < 0;
	default:
		return epoll_wait(events, &event, 1, -1) > 0;
	}
}

static void *wait_for_ever(void *call)
{
	const int events = epoll_create1(0);
	int pair[2];
	socketpair(AF_UNIX, SOCK_STREAM, 0, pair);
	setsockopt(*pair, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 1000},
	           sizeof(struct timeval));
	for (;;) {
		const long began = now_ms();
		faults += !wait_in((long)call, events, *pair) || now_ms() - began < TIMEOUT_MS - 1;
		has_ended[(long)call] = 1;
	}
	return NULL;
}

static void count_signal(int signal)
{
	(void)signal;
	signals++;
}

static void *take_signals(void *set)
{
	pthread_sigmask(SIG_UNBLOCK, set, NULL);
	for (;;)
		pause();
	return NULL;
}

static void *write_much(void *unused)
{
	static char bytes[LARGE_WRITE];
	const long written = write(ends[1], bytes, sizeof bytes);
	(void)unused;
	close(ends[1]);
	return (void *)written;
}

static void *obey(void *unused)
{
	char line[4096];
	for (void *result; fgets(line, sizeof line, stdin); (void)fflush(stdout)) {
		if (*line == 'c')
			printf("%d %d\n", faults, signals);
		if (*line == 't')
			printf("%d\n", has_ended[EPOLL] + has_ended[SIGNAL_WAIT] +
			                       has_ended[SLEEP] + has_ended[POLL]);
		if (*line == 'w' && pipe(ends) == 0 &&
		    pthread_create(&writer, NULL, write_much, NULL) == 0)
			printf("%d\n", poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1));
		if (*line == 'r') {
			while (read(ends[0], line, sizeof line) > 0)
				continue;
			pthread_join(writer, &result);
			printf("%ld\n", (long)result);
		}
		if (*line == 'f' && pthread_create(&writer, NULL, obey, NULL) == 0 &&
		    puts("") >= 0 && fflush(stdout) == 0)
			pthread_exit(NULL);
	}
	exit(0);
	return unused;
}

int main(void)
{
	static sigset_t set;
	pthread_t thread;
	sigaddset(&set, SIGRTMIN);
	sigprocmask(SIG_BLOCK, &set, NULL);
	(void)signal(SIGRTMIN, count_signal);
	GC_INIT();
	GC_disable();
	for (int i = 0; i < 100000; i++) {
		void **node = GC_MALLOC(100);
		*node = kept;
		kept = node;
	}
	pthread_create(&thread, NULL, take_signals, &set);
	for (long call = 0; call < CALLS; call++)
		pthread_create(&thread, NULL, wait_for_ever, (void *)call);
	puts("");
	(void)fflush(stdout);
	obey(NULL);
}
