/*
 * With a pause target, one incremental collection stops the world several times. It prints the longest stop.
 */
#include <gc.h>
#include <stdio.h>
#include <time.h>

struct node {
	struct node *next;
	char pad[24];
} * head;
void *volatile sink;
static double stopped, longest;

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

static void hear(GC_EventType event)
{
	if (event == GC_EVENT_PRE_STOP_WORLD)
		stopped = now();
	if (event == GC_EVENT_POST_START_WORLD && now() - stopped > longest)
		longest = now() - stopped;
}

int main(void)
{
	GC_INIT();
	GC_set_on_collection_event(hear);
	for (int i = 0; i < 2000000; i++) {
		struct node *node = GC_MALLOC(sizeof(struct node));
		node->next = head;
		head = node;
		sink = GC_MALLOC_ATOMIC(64);
	}
	printf("longest stop %.1f ms\n", longest);
	return 0;
}
