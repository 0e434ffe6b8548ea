/*
 * Makes one object under each of 2^DEPTH different stacks, in the main thread and in another. An
 * object's size tells which way the three outermost calls went.
 */
#define GC_THREADS
#include <gc.h>
#include <pthread.h>

enum { DEPTH = 12 };

static void *volatile newest;
static void descend(int depth, size_t size);

/* NOLINTBEGIN(misc-no-recursion) */
static void left(int depth, size_t size)
{
	descend(depth + 1, size);
}

static void right(int depth, size_t size)
{
	descend(depth + 1, size + (depth < 3 ? 16U << depth : 0));
}

static void descend(int depth, size_t size)
{
	if (depth == DEPTH) {
		newest = GC_MALLOC(size);
		return;
	}
	left(depth, size);
	right(depth, size);
}
/* NOLINTEND(misc-no-recursion) */

static void *in_thread(void *unused)
{
	descend(0, 16);
	return unused;
}

int main(void)
{
	pthread_t thread;
	GC_INIT();
	descend(0, 16);
	pthread_create(&thread, NULL, in_thread, NULL);
	descend(0, 16);
	return pthread_join(thread, NULL);
}
