/*
 * GC_try_to_collect gives up, so libgc sends a start and no end. With 1 it gives up while sweeping, and
 * exits. With 2 it gives up while marking, and a second later struct late lives for about 0.3 s.
 */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct early {
	char pad[40];
};
struct late {
	char pad[40];
};
void *volatile sink;
static int asked, marking;

static int at_second_question(void)
{
	return ++asked > 1;
}
static int once_marking(void)
{
	return marking;
}
static void hear(GC_EventType event)
{
	marking = event == GC_EVENT_MARK_START;
}

int main(int argc, char **argv)
{
	GC_INIT();
	GC_expand_hp(32 << 20);
	static void *volatile some[10000];
	for (int i = 0; i < 100000; i++) {
		sink = GC_MALLOC(sizeof(struct early));
		if (i % 10 == 0)
			some[i / 10] = sink;
	}
	GC_gcollect();
	if (argc < 2 || atoi(argv[1]) == 1)
		return printf("collected %d\n", GC_try_to_collect(at_second_question)) < 0;
	GC_set_on_collection_event(hear);
	printf("collected %d\n", GC_try_to_collect(once_marking));
	sleep(1);
	static void *volatile held[1000];
	for (int i = 0; i < 1000; i++)
		held[i] = GC_MALLOC(sizeof(struct late));
	usleep(300000);
	for (int i = 0; i < 1000; i++)
		held[i] = NULL;
	GC_gcollect();
	return some[0] == NULL;
}
