/*
 * usage: waits WAY. Keeps 100 links, prints its pid, and waits in that way for standard input to
 * end. It then says whether anything disturbed it.
 */
#define GC_THREADS
#include <gc.h>
#include <gc/gc_mark.h>
#include <poll.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <unistd.h>

struct link {
	struct link *next;
};

struct link *chain;
static int finalized, collections;
static struct pollfd input = {.events = POLLIN};

static void finalize(void *object, void *data)
{
	(void)object, (void)data;
	finalized++;
}

static void count_collection(void)
{
	collections++;
}

static void make_objects(void)
{
	for (int i = 0; i < 100; i++) {
		struct link *link = GC_NEW(struct link);
		link->next = chain;
		chain = link;
		GC_register_finalizer(GC_MALLOC(8), finalize, NULL, NULL, NULL);
	}
}

static void *read_input(void *unused)
{
	return read(0, &(char){0}, 1) == 0 ? unused : "disturbed";
}

static bool join(void)
{
	pthread_t thread;
	void *result;
	return !pthread_create(&thread, NULL, read_input, NULL) && !pthread_join(thread, &result) &&
	       !result;
}

static bool wait_by_epoll(void)
{
	struct epoll_event event = {.events = EPOLLIN};
	const int events = epoll_create1(0);
	return !epoll_ctl(events, EPOLL_CTL_ADD, 0, &event) &&
	       epoll_wait(events, &event, 1, -1) == 1;
}

static bool wait_by_select(void)
{
	fd_set readable = {0};
	FD_SET(0, &readable);
	return select(1, &readable, NULL, NULL, &(struct timeval){.tv_sec = 600}) == 1;
}

static bool wait_by_turns(bool allocates)
{
	while (poll(&input, 1, 0) == 0)
		if (allocates ? !GC_MALLOC(1000) : usleep(200 * 1000) != 0)
			return false;
	return true;
}

static bool wait_by(const char *way)
{
	if (strcmp(way, "read") == 0)
		return !read_input(NULL);
	if (strcmp(way, "join") == 0)
		return join();
	if (strcmp(way, "epoll") == 0)
		return wait_by_epoll();
	if (strcmp(way, "select") == 0)
		return wait_by_select();
	if (strcmp(way, "deadline") == 0)
		return poll(&input, 1, 600 * 1000) == 1;
	return wait_by_turns(strcmp(way, "allocate") == 0);
}

int main(int count, char **arguments)
{
	GC_INIT();
	make_objects();
	GC_set_start_callback(count_collection);
	dprintf(1, "%d\n", getpid());
	const bool is_calm = count == 2 && wait_by(arguments[1]);
	printf("%s, %d collections, %d finalized\n", is_calm ? "calm" : "disturbed", collections,
	       finalized);
}
