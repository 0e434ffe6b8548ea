/*
 * usage: lock_hogs collect|allocate return|abort|signal|signal_in_libgc
 *
 * Makes 1,000 items, and ends while two other threads hold libgc's lock nearly all the time.
 */
#define GC_THREADS
#include <gc.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HOGS = 2, HOLD_US = 200 * 1000 };

struct item {
	struct item *next;
};

static struct item *volatile items;
static pthread_barrier_t start;
static bool collects;
static _Thread_local bool is_hog;

static void *hold(void *unused)
{
	usleep(is_hog ? HOLD_US : 0);
	return unused;
}

static void hold_in_collection(GC_EventType event)
{
	if (event == GC_EVENT_START)
		hold(NULL);
}

static _Noreturn void *hog(void *unused)
{
	sigset_t alarm;
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &alarm, NULL);
	is_hog = true;
	GC_MALLOC(8);
	pthread_barrier_wait(&start);
	for (;;)
		if (collects)
			GC_gcollect();
		else if (GC_MALLOC(8))
			GC_call_with_alloc_lock(hold, unused);
}

int main(int argc, char **argv)
{
	const char *ending = argv[argc - 1];
	pthread_t thread;
	collects = strcmp(argv[1], "collect") == 0;
	GC_INIT();
	GC_set_on_collection_event(hold_in_collection);
	for (int i = 0; i < 1000; i++) {
		struct item *item = GC_NEW(struct item);
		item->next = items;
		items = item;
	}
	pthread_barrier_init(&start, NULL, HOGS + 1);
	for (int i = 0; i < HOGS; i++)
		pthread_create(&thread, NULL, hog, NULL);
	pthread_barrier_wait(&start);
	usleep(HOLD_US / 2);
	if (strcmp(ending, "abort") == 0)
		abort();
	if (strcmp(ending, "signal") == 0)
		(void)raise(SIGTERM);
	if (strcmp(ending, "signal_in_libgc") == 0)
		for (ualarm(HOLD_US / 4, 0);; usleep(1000))
			GC_get_heap_usage_safe(NULL, NULL, NULL, NULL, NULL);
}
