/* Makes 1,000 objects, keeps 10, and then leaves in the way that its argument names. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <gc.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct item {
	long number;
};

struct late {
	long number;
};

void *kept[10], *volatile sink;

static void *leave(void *unused)
{
	exit(unused ? 0 : 7);
}

static void leave_on_signal(int signal)
{
	_exit(signal ? 7 : 0);
}

static void leave_on_event(GC_EventType event)
{
	if (event == GC_EVENT_RECLAIM_START)
		exit(7);
}

__attribute__((destructor)) static void allocate_late(void)
{
	if (getenv("LATE"))
		sink = GC_NEW(struct late);
}

static void leave_on_other_stack(void)
{
	static char stack[1 << 17];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	sigaction(SIGUSR2,
	          &(struct sigaction){.sa_handler = leave_on_signal, .sa_flags = SA_ONSTACK}, NULL);
	(void)raise(SIGUSR2);
}

static void take_hook_unseen(void)
{
	void (*set)(GC_on_collection_event_proc);
	*(void **)&set = dlsym(dlopen("libgc.so.1", RTLD_NOW), "GC_set_on_collection_event");
	set(NULL);
	GC_gcollect();
}

int main(int count, char **arguments)
{
	const char *way = count > 1 ? arguments[1] : "";
	GC_INIT();
	for (int i = 0; i < 1000; i++)
		kept[i % 10] = GC_NEW(struct item);
	pthread_t thread; /* which libgc does not know: GC_THREADS is not defined */
	if (strcmp(way, "thread") == 0 && pthread_create(&thread, NULL, leave, NULL) == 0)
		pthread_join(thread, NULL);
	if (strcmp(way, "_exit") == 0)
		_exit(7);
	if (strcmp(way, "other_stack") == 0)
		leave_on_other_stack();
	if (strcmp(way, "in_collection") == 0) {
		GC_set_on_collection_event(leave_on_event);
		GC_gcollect();
	}
	if (strcmp(way, "unseen_hook") == 0)
		take_hook_unseen();
	return 7;
}
