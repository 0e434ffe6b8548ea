/* Calls with known counts and shapes. usage: callers SCENE */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { THREADS = 4, STEPS = 5000, PAGES = 500, PAGE = 4096 };

static _Thread_local volatile long sink;

static APART void step(int number)
{
	sink += number;
}

static APART void quit(void)
{
	pthread_exit(NULL);
}

static void *worker(void *share)
{
	for (long i = 0; i < STEPS * (long)share; i++)
		step((int)i);
	quit();
	return NULL;
}

static void threads(void)
{
	pthread_t all[THREADS];
	for (long i = 0; i < THREADS; i++)
		pthread_create(&all[i], NULL, worker, (char *)NULL + i + 1);
	for (int i = 0; i < THREADS; i++)
		pthread_join(all[i], NULL);
}

/* NOLINTBEGIN(misc-no-recursion) */
static APART long spin(long left, long sum)
{
	return left ? spin(left - 1, sum + left) : sum;
}

static bool odd(long number);

static APART bool even(long number)
{
	if (!number)
		return true;
	return odd(number - 1);
}

static APART bool odd(long number)
{
	if (!number)
		return false;
	return even(number - 1);
}

static APART long dive(long depth)
{
	if (depth)
		sink += dive(depth - 1);
	return depth;
}
/* NOLINTEND(misc-no-recursion) */

static void tails(void)
{
	static volatile long rounds = 300000;
	printf("%ld %d\n", spin(rounds, 0), even(rounds));
}

static void deep(void)
{
	printf("%ld\n", dive(100000));
}

static APART void leaf(void)
{
	sink += GC_MALLOC(24) != NULL;
}

static APART void branch(void)
{
	sink += GC_MALLOC_ATOMIC(100) != NULL;
	for (int i = 0; i < 30; i++)
		leaf();
}

static void objects(void)
{
	for (int i = 0; i < 1000; i++)
		branch();
	leaf();
}

static APART void touch(volatile char *pages)
{
	for (size_t i = 0; i < PAGES; i++)
		pages[i * PAGE] = 1;
}

static void faults(void)
{
	char *pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
	                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(pages, (size_t)PAGES * PAGE, MADV_NOHUGEPAGE);
	touch(pages);
	step(1);
}

struct pair {
	long left, right[4];
};

static APART double mixed(signed char small, unsigned long big, float real, const char *text,
                          struct pair pair)
{
	return (double)small + (double)real + (big && !text ? (double)pair.left : 0);
}

static APART struct pair paired(long left)
{
	return (struct pair){left, {1, 2, 3, 4}};
}

static APART int summed(int count, ...)
{
	va_list rest;
	int sum = 0;
	va_start(rest, count);
	while (count--)
		sum += va_arg(rest, int);
	va_end(rest);
	return sum;
}

static void values(void)
{
	printf("%g ", mixed(-3, ~0UL, 0.5F, NULL, paired(10)));
	printf("%d\n", summed(3, 1, 2, 3));
}

static APART void leave(void)
{
	usleep(30000);
	exit(0);
}

static void forks(void)
{
	step(1);
	if (fork() == 0) {
		step(2);
		step(3);
		return;
	}
	wait(NULL);
	leave();
}

static ucontext_t one, other;

static APART void pass(ucontext_t *from, const ucontext_t *to)
{
	swapcontext(from, to);
	sink++;
}

static void partner(void)
{
	for (;;)
		pass(&other, &one);
}

static void fibers(void)
{
	static char stack[1 << 20];
	getcontext(&other);
	other.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
	makecontext(&other, partner, 0);
	for (int i = 0; i < 10; i++)
		pass(&one, &other);
}

int main(int count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {{"threads", threads}, {"tails", tails},   {"deep", deep},
	              {"objects", objects}, {"faults", faults}, {"values", values},
	              {"forks", forks},     {"fibers", fibers}};
	GC_INIT();
	for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)
		if (strcmp(arguments[1], scenes[i].name) == 0)
			scenes[i].run();
}
