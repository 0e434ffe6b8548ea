/* Makes 1,000 objects, keeps 10, and then leaves in the way that its argument names. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <gc.h>
#include <gc/gc_mark.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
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

static void leave_from_fiber(void)
{
	exit(7);
}

static void leave_on_other_stack(void)
{
	static char stack[1 << 17];
	static ucontext_t fiber;
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	makecontext(&fiber, leave_from_fiber, 0);
	setcontext(&fiber);
}

static void take_hook_unseen(void)
{
	void (*set)(GC_on_collection_event_proc);
	__typeof__(dlsym) *find;
	*(void **)&find = dlvsym(dlopen("libc.so.6", RTLD_NOW), "dlsym",
	                         "GLIBC_2.34"); /* past the hook on dlsym */
	*(void **)&set = find(dlopen("libgc.so.1", RTLD_NOW), "GC_set_on_collection_event");
	set(NULL);
	GC_gcollect();
}

static void leave_from_thread(void)
{
	pthread_t thread; /* which libgc does not know: GC_THREADS is not defined */
	pthread_create(&thread, NULL, leave, NULL);
	pthread_join(thread, NULL);
}

static void leave_at_once(void)
{
	_exit(7);
}

static void leave_in_collection(void)
{
	GC_set_on_collection_event(leave_on_event);
	GC_gcollect();
}

static void *raise_signal(void *unused)
{
	(void)raise(SIGUSR2);
	return unused;
}

static void leave_holding_the_lock(void)
{
	(void)signal(SIGUSR2, leave_on_signal);
	GC_call_with_alloc_lock(raise_signal, NULL);
}

static void unmap_roots(void)
{
	char *roots = mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	GC_add_roots(roots, roots + (1 << 20));
	mprotect(roots, 1 << 20, PROT_NONE);
}

static void push_freed_roots(void)
{
	GC_set_push_other_roots(abort);
}

int GC_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);

static void *turn_deaf(void *barrier)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	pthread_barrier_wait(barrier);
	pause();
	return NULL;
}

static void start_deaf_thread(void)
{
	static pthread_barrier_t barrier;
	pthread_t thread;
	GC_disable();
	pthread_barrier_init(&barrier, NULL, 2);
	GC_pthread_create(&thread, NULL, turn_deaf, &barrier);
	pthread_barrier_wait(&barrier);
}

static void end_main_thread(void)
{
	(void)atexit(leave_at_once);
	pthread_exit(NULL);
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*take)(void);
	} ways[] = {{"thread", leave_from_thread},         {"_exit", leave_at_once},
	            {"other_stack", leave_on_other_stack}, {"in_collection", leave_in_collection},
	            {"unseen_hook", take_hook_unseen},     {"locked", leave_holding_the_lock},
	            {"freed_roots", unmap_roots},          {"freed_callback", push_freed_roots},
	            {"deaf_thread", start_deaf_thread},    {"pthread_exit", end_main_thread}};
	GC_INIT();
	for (int i = 0; i < 1000; i++)
		kept[i % 10] = GC_NEW(struct item);
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		if (count > 1 && strcmp(arguments[1], ways[i].name) == 0)
			ways[i].take();
	return 7;
}
