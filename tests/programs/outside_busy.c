/*
 * Keeps a fixed number of objects while threads move them between two lists, allocate, start more
 * threads and collect. It prints a line when it is ready. At the end of its input it counts its
 * objects again, and fails if it has lost one.
 */
#define GC_THREADS
#include <gc/gc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { KEPT = 20000, WORKERS = 4, IDLERS = 100 };

struct item {
	struct item *next;
	char text[200];
};

struct item *lists[2];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER, never = PTHREAD_MUTEX_INITIALIZER;

static void *make_garbage(void *unused)
{
	for (size_t size = 16; size < 200; size++)
		*(void *volatile *)GC_MALLOC(size % 50 ? size / 2 : 100 * size) = unused;
	return unused;
}

static void *idle(void *unused)
{
	pthread_mutex_lock(&never);
	return unused;
}

/* While an item moves, only a register or the stack has it. */
static void move_item(unsigned from)
{
	pthread_mutex_lock(&lock);
	struct item *item = lists[from];
	lists[from] = item ? item->next : NULL;
	pthread_mutex_unlock(&lock);
	make_garbage(NULL);
	pthread_mutex_lock(&lock);
	if (item) {
		item->next = lists[!from];
		lists[!from] = item;
	}
	pthread_mutex_unlock(&lock);
}

static void *work(void *number)
{
	for (unsigned round = 0;; round++) {
		pthread_t thread;
		move_item(round / 1000 % 2);
		if (!number)
			GC_gcollect();
		else if (round % 16 == 0 && pthread_create(&thread, NULL, make_garbage, NULL) == 0)
			pthread_join(thread, NULL);
	}
	return NULL;
}

int main(void)
{
	pthread_t thread;
	int count = 0;
	GC_INIT();
	for (int i = 0; i < KEPT; i++) {
		struct item *item = GC_NEW(struct item);
		item->next = lists[0];
		lists[0] = item;
	}
	pthread_mutex_lock(&never);
	for (long i = 0; i < WORKERS + IDLERS; i++)
		pthread_create(&thread, NULL, i < WORKERS ? work : idle, (void *)i);
	puts("");
	(void)fflush(stdout);
	while (getchar() != EOF)
		continue;
	pthread_mutex_lock(&lock);
	for (int i = 0; i < 2; i++)
		for (const struct item *item = lists[i]; item; item = item->next)
			count++;
	return count < KEPT - WORKERS;
}
