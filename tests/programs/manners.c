/* What a program can see of libgc, one feature for each argument. Traced or not, it prints the
 * same. */
#include <errno.h>
#include <gc.h>
#include <gc/gc_mark.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MANY = 2000 };

struct link {
	struct link *next;
	long rank;
};

void *volatile sink;
struct link *revived[MANY];
static long runs, misordered, next_rank[MANY];

static void collect(int times)
{
	while (times--)
		GC_gcollect();
}

static const char *nearly_all(long count, long of)
{
	return count <= of && count > of - of / 10 ? "all" : "not all";
}

static void count(void *object, void *data)
{
	(void)object, (void)data;
	runs++;
}

static void check_rank(void *object, void *expected)
{
	misordered += ((struct link *)object)->rank != (*(long *)expected)++;
	runs++;
}

/* Chains of three finalizable objects, with ordinary ones between them. */
static void order(void)
{
	for (int i = 0; i < MANY; i++) {
		struct link *head = NULL;
		for (long rank = 4; rank >= 0; rank--) {
			struct link *link = GC_NEW(struct link);
			*link = (struct link){head, rank / 2};
			if (rank % 2 == 0)
				GC_REGISTER_FINALIZER(link, check_rank, &next_rank[i], NULL, NULL);
			head = link;
		}
	}
	collect(6);
	printf("%s ran, %ld out of order\n", nearly_all(runs, 3L * MANY), misordered);
}

static void revive(void *object, void *slot)
{
	*(void **)slot = object;
	sink = GC_NEW(long);
}

static void revival(void)
{
	for (int i = 0; i < MANY; i++) {
		struct link *link = GC_NEW(struct link);
		link->next = GC_NEW(struct link);
		GC_REGISTER_FINALIZER_NO_ORDER(link, revive, &revived[i], NULL, NULL);
	}
	collect(3);
	for (int i = 0; i < MANY; i++)
		runs += revived[i] != NULL;
	printf("%s revived\n", nearly_all(runs, MANY));
}

static void on_demand(void)
{
	for (int i = 0; i < MANY; i++)
		sink = GC_NEW(struct link);
	GC_set_finalize_on_demand(1);
	collect(2);
	printf("%d waiting, %d invoked\n", GC_should_invoke_finalizers(), GC_invoke_finalizers());
}

static void weak_links(void)
{
	void **links = calloc((size_t)2 * MANY, sizeof *links);
	GC_disable();
	for (int i = 0; i < MANY; i++) {
		links[i] = links[MANY + i] = GC_NEW(struct link);
		GC_GENERAL_REGISTER_DISAPPEARING_LINK(&links[i], links[i]);
		GC_REGISTER_LONG_LINK(&links[MANY + i], links[MANY + i]);
	}
	GC_enable();
	collect(1);
	for (int i = 0; i < 2 * MANY; i++)
		runs += !links[i];
	printf("%s cleared at once\n", nearly_all(runs, 2L * MANY));
	sink = links;
}

static void on_event(GC_EventType event)
{
	runs += event == GC_EVENT_END;
}

static void hook(void)
{
	sink = GC_NEW(struct link);
	const int had_none = !GC_get_on_collection_event();
	GC_set_on_collection_event(on_event);
	collect(2);
	printf("%d %d %ld\n", had_none, GC_get_on_collection_event() == on_event, runs);
	GC_set_on_collection_event(NULL);
	collect(1);
	printf("%ld\n", runs);
}

static void errors(void)
{
	for (int i = 0; i < 200000; i++) {
		errno = EDOM;
		sink = GC_REALLOC(GC_NEW(struct link), i % 100 ? 8 : 80);
		if (i % 3 == 0)
			GC_FREE(sink);
		runs += errno != EDOM;
	}
	printf("errno changed %ld times\n", runs);
}

static void shout(void)
{
	(void)!write(STDOUT_FILENO, "called at exit\n", 15);
}

static void shout_event(GC_EventType event)
{
	(void)event;
	shout();
}

static void shout_finalizer(void *object, void *data)
{
	(void)object, (void)data;
	shout();
}

/* gclife's last collection must call none of these, nor warn of the cycle. */
static void quiet_exit(void)
{
	GC_disable();
	for (int i = 0; i < MANY; i++) {
		struct link *link = GC_NEW(struct link);
		link->next = i % 2 ? link : NULL;
		GC_REGISTER_FINALIZER(link, shout_finalizer, NULL, NULL, NULL);
	}
	GC_set_on_collection_event(shout_event);
	GC_set_start_callback(shout);
	puts("leaving");
}

static void replaced(void)
{
	GC_finalization_proc first, second;
	void *object = GC_NEW(struct link), *data;
	GC_REGISTER_FINALIZER(object, count, &runs, &first, NULL);
	GC_REGISTER_FINALIZER(object, NULL, NULL, &second, &data);
	printf("%d %d %d\n", !first, second == count, data == &runs);
}

int main(int argument_count, char **arguments)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} features[] = {{"order", order},           {"revival", revival},  {"on_demand", on_demand},
	                {"weak_links", weak_links}, {"hook", hook},        {"errors", errors},
	                {"quiet_exit", quiet_exit}, {"replaced", replaced}};
	GC_INIT();
	for (size_t i = 0; i < sizeof features / sizeof *features; i++)
		if (argument_count == 2 && strcmp(arguments[1], features[i].name) == 0) {
			features[i].run();
			return 0;
		}
	return 2;
}
