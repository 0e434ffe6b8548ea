/*
 * Makes 20,000 objects, keeps 10, and dies in the way that its argument names. Those that wait for
 * a signal print their pid first.
 */
#define _GNU_SOURCE 1
#define GC_THREADS
#include <gc.h>
#include <gc/gc_mark.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct item {
	long number;
};

struct litter {
	long number;
};

void *kept[10], *volatile sink;
int *volatile nowhere;

static void say(const char *text)
{
	(void)!write(STDOUT_FILENO, text, strlen(text));
}

static void announce(void)
{
	dprintf(STDERR_FILENO, "%d\n", getpid());
}

static __attribute__((noinline)) void fault(void)
{
	*nowhere = 1;
}

static void *fault_there(void *unused)
{
	fault();
	return unused;
}

static void fault_in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, fault_there, NULL);
	pthread_join(thread, NULL);
}

static void divide(void)
{
	static volatile int one = 1, zero;
	zero = one / zero;   /* NOLINT(clang-analyzer-core.DivideZero) */
	(void)raise(SIGFPE); /* not every processor minds */
}

static void break_pipe(void)
{
	int ends[2];
	if (pipe(ends) == 0 && close(ends[0]) == 0)
		(void)!write(ends[1], "", 1);
}

static void raise_real_time(void)
{
	(void)raise(SIGRTMIN + 3);
}

static void speak(int signal)
{
	say(signal ? "handled\n" : "");
}

static void speak_and_raise(int number)
{
	speak(number);
	(void)signal(number, SIG_DFL);
	(void)raise(number);
}

static void fault_and_raise(void)
{
	(void)signal(SIGSEGV, speak_and_raise);
	fault();
}

static void fault_twice(void)
{
	(void)sysv_signal(SIGSEGV, speak);
	fault();
}

static void abort_past_handler(void)
{
	(void)signal(SIGABRT, speak);
	(void)raise(SIGABRT);
	say("went on\n");
	abort();
}

static int descend(const volatile char *above) /* NOLINT(misc-no-recursion) */
{
	volatile char frame[256] = {*above};
	return nowhere ? 0 : descend(frame) + frame[0];
}

static void overflow(void)
{
	static char stack[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	descend(stack);
}

static void fault_in_collector(void)
{
	char *roots = mmap(NULL, 1 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	GC_add_roots(roots, roots + (1 << 20));
	GC_gcollect();
}

static void hang(void)
{
	for (;;)
		pause();
}

static void hang_the_census(void)
{
	GC_set_push_other_roots(hang);
	(void)raise(SIGTERM);
}

static void sleep_on(void)
{
	announce();
	pause();
	say("woke\n");
}

static void *make_litter(void *unused)
{
	static _Atomic long made;
	while (!unused) {
		sink = GC_NEW(struct litter);
		if (++made == 50000)
			announce();
	}
	return NULL;
}

static void work(void)
{
	make_litter(NULL);
}

static void work_in_threads(void)
{
	pthread_t threads[2];
	for (int i = 0; i < 2; i++)
		pthread_create(&threads[i], NULL, make_litter, NULL);
	pthread_join(threads[0], NULL);
}

static void leave(int signal)
{
	_exit(signal);
}

static void work_until_told(void)
{
	(void)signal(SIGTERM, leave);
	work();
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*take)(void);
	} ways[] = {{"fault", fault},
	            {"fault_in_thread", fault_in_thread},
	            {"divide", divide},
	            {"abort", abort},
	            {"pipe", break_pipe},
	            {"real_time", raise_real_time},
	            {"raise_again", fault_and_raise},
	            {"one_shot", fault_twice},
	            {"abort_handler", abort_past_handler},
	            {"overflow", overflow},
	            {"in_collector", fault_in_collector},
	            {"census_hangs", hang_the_census},
	            {"sleep", sleep_on},
	            {"work", work},
	            {"threads", work_in_threads},
	            {"own_exit", work_until_told}};
	GC_INIT();
	for (int i = 0; i < 20000; i++)
		kept[i % 10] = GC_NEW(struct item);
	for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
		if (count > 1 && strcmp(arguments[1], ways[i].name) == 0)
			ways[i].take();
	say("survived\n");
}
