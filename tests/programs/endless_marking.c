/*
 * Crashes in a thread, with roots so damaged that no collection would ever end. The main thread is
 * blocked outside libgc, so no collection stops it, and it is first in line for any signal.
 */
#define GC_THREADS
#include <gc.h>
#include <gc/gc_mark.h>
#include <unistd.h>

static int *volatile nowhere;

static void push_for_ever(void)
{
	for (;;)
		sleep(1);
}

static void *crash(void *unused)
{
	GC_MALLOC(16);
	usleep(100 * 1000);
	GC_set_push_other_roots(push_for_ever);
	*nowhere = 1;
	return unused;
}

static void *wait_for_ever(void *unused)
{
	while (!unused)
		pause();
	return unused;
}

int main(void)
{
	pthread_t thread;
	GC_INIT();
	pthread_create(&thread, NULL, crash, NULL);
	GC_do_blocking(wait_for_ever, NULL);
}
