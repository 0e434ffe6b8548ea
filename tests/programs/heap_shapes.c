/*
 * usage: heap_shapes SEED
 *
 * A generator of programs for judging the finding `growth`. The seed picks a kind of program and
 * all its sizes. The program prints its kind, and then the variables or fields that leak, if any.
 *
 *   steady   keeps a window of recent objects
 *   warming  fills a cache, which levels off
 *   phased   builds and drops a structure several times
 *   batch    builds one structure, and then uses it or ends
 *   leaking  keeps some requests' objects for ever, in one holder or in two, from early or late on
 *
 * Any kind may also have a constant table and a window, and a leak may come on top of a cache or of
 * phases. Most of these make their objects on the same line, so that only the holder tells them
 * apart.
 */
#include <gc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum kind { STEADY, WARMING, PHASED, BATCH, LEAKING };
enum place { LIST, ARRAY, FIELD, OTHER_FIELD, PLACES };
enum { MOST_SLOTS = 8000, MOST_PHASES = 8, TYPES = 3 };

struct item {
	struct item *next;
	char *text;
	long state[6];
};

struct entry {
	struct entry *next;
	char *text;
	long state[14];
};

struct row {
	struct row *next;
	char *text;
	long state[22];
};

/* The three types above all begin like this. */
struct link {
	struct link *next;
	char *text;
};

struct cell {
	struct cell *next;
	struct link *object;
};

struct server {
	struct link *defaults;
	struct cell *sessions, *retries;
};

struct cell *held_list;
struct link **held_array;
struct server *held_server;
struct link *held_table, *held_phase, *held_cache[MOST_SLOTS], *held_window[MOST_SLOTS];
void *volatile scratch;

static const char *const kind_names[] = {"steady", "warming", "phased", "batch", "leaking"};
static const char *const place_names[PLACES] = {"held_list", "held_array", "sessions", "retries"};

static struct {
	enum kind kind;
	long requests, garbage, text_size;
	int table_type, window_type, cache_type, leak_type;
	long window_slots, window_odds;
	bool is_queue;
	long cache_slots, cache_end; /* if the end is 0, the keys come at random */
	int phases, phase_types[MOST_PHASES];
	long phase_odds[MOST_PHASES];
	long batch_end, batch_odds;
	bool drops_batch;
	long leak_start, leak_odds;
	int holders;
	enum place places[2];
	bool shares; /* both holders get each object */
} plan;

static uint64_t state;

static long between(long least, long most)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return least + (long)((state >> 33) % (uint64_t)(most - least + 1));
}

static bool one_in(long odds)
{
	return between(1, odds) == 1;
}

static int some_type(void)
{
	return one_in(2) ? 0 : (int)between(0, TYPES - 1);
}

static struct link *make(int type)
{
	struct link *object = type == 0   ? (void *)GC_NEW(struct item)
	                      : type == 1 ? (void *)GC_NEW(struct entry)
	                                  : (void *)GC_NEW(struct row);
	if (plan.text_size)
		object->text = GC_MALLOC_ATOMIC((size_t)plan.text_size);
	return object;
}

static void push(struct link **list, int type)
{
	struct link *object = make(type);
	object->next = *list;
	*list = object;
}

/* The objects are unlinked one by one, so that a stale word can keep only one. */
static void drop(struct link **list)
{
	for (struct link *object; (object = *list); object->next = NULL)
		*list = object->next;
}

static void append_to_array(struct link *object)
{
	static size_t length, room;
	if (length == room) {
		struct link **larger = GC_MALLOC((room = 2 * room + 16) * sizeof *larger);
		for (size_t i = 0; i < length; i++) {
			larger[i] = held_array[i];
			held_array[i] = NULL;
		}
		held_array = larger;
	}
	held_array[length++] = object;
}

static void keep(enum place place, struct link *object)
{
	if (place == ARRAY) {
		append_to_array(object);
		return;
	}
	struct cell **list = place == LIST    ? &held_list
	                     : place == FIELD ? &held_server->sessions
	                                      : &held_server->retries,
	            *cell = GC_NEW(struct cell);
	*cell = (struct cell){*list, object};
	*list = cell;
}

static void plan_cache(bool is_under_leak)
{
	plan.cache_type = some_type();
	plan.cache_slots = between(500, MOST_SLOTS / 2);
	plan.cache_end = one_in(2) ? 0 : plan.requests * between(20, is_under_leak ? 50 : 80) / 100;
}

static void plan_phases(bool is_under_leak)
{
	const bool are_alike = one_in(2);
	plan.phases = (int)between(3, MOST_PHASES);
	for (int i = 0; i < plan.phases; i++) {
		plan.phase_types[i] = is_under_leak ? (plan.leak_type + 1) % TYPES
		                      : are_alike   ? 0
		                                    : i % TYPES;
		plan.phase_odds[i] = between(3, 8);
	}
}

static void plan_batch(void)
{
	plan.drops_batch = one_in(2);
	plan.batch_end = plan.requests * between(40, 80) / 100;
	plan.batch_odds = between(1, 6);
	if (one_in(3)) { /* It does little but build, and ends when it has. */
		plan.batch_end = plan.requests;
		plan.batch_odds = 1;
		plan.garbage = between(16, 64);
		plan.drops_batch = true;
		plan.window_slots = 0;
	}
}

static void plan_leak(void)
{
	plan.leak_type = some_type();
	plan.leak_start = plan.requests * (one_in(2) ? between(0, 20) : between(50, 80)) / 100;
	plan.leak_odds = 1 + (plan.requests - plan.leak_start) / between(1500, 6000);
	plan.holders = (int)between(1, 2);
	plan.places[0] = (enum place)between(0, PLACES - 1);
	plan.places[1] = (enum place)((plan.places[0] + between(1, PLACES - 1)) % PLACES);
	plan.shares = one_in(2);
	if (one_in(4))
		plan_cache(true);
	else if (one_in(3))
		plan_phases(true);
}

static void make_plan(void)
{
	plan.kind = one_in(2) ? LEAKING : (enum kind)between(STEADY, BATCH);
	plan.requests = between(30000, 60000);
	plan.garbage = between(300, 1200);
	plan.text_size = one_in(2) ? between(20, 100) : 0;
	plan.table_type = some_type();
	plan.window_type = some_type();
	plan.window_slots = plan.kind == STEADY || one_in(2) ? between(100, 3000) : 0;
	plan.window_odds = between(1, 2);
	plan.is_queue = one_in(2);
	if (plan.kind == WARMING)
		plan_cache(false);
	else if (plan.kind == PHASED)
		plan_phases(false);
	else if (plan.kind == BATCH)
		plan_batch();
	else if (plan.kind == LEAKING)
		plan_leak();
}

static void fill_cache(long request)
{
	const long slot = plan.cache_end ? request * plan.cache_slots / plan.cache_end
	                                 : between(0, plan.cache_slots - 1);
	if (slot < plan.cache_slots && !held_cache[slot])
		held_cache[slot] = make(plan.cache_type);
}

static void run_phase(long request)
{
	const long phase = request * plan.phases / plan.requests;
	if (request && phase != (request - 1) * plan.phases / plan.requests)
		drop(&held_phase);
	if (one_in(plan.phase_odds[phase]))
		push(&held_phase, plan.phase_types[phase]);
}

static void leak(void)
{
	struct link *object = make(plan.leak_type);
	for (int i = 0; plan.shares && i < plan.holders; i++)
		keep(plan.places[i], object);
	if (!plan.shares)
		keep(plan.places[between(0, plan.holders - 1)], object);
}

static void serve(long request)
{
	static long next_slot;
	scratch = GC_MALLOC_ATOMIC((size_t)between(plan.garbage / 2, plan.garbage * 3 / 2));
	if (plan.window_slots && one_in(plan.window_odds)) {
		const long slot = plan.is_queue ? next_slot++ : between(0, plan.window_slots - 1);
		held_window[slot % plan.window_slots] = make(plan.window_type);
	}
	if (plan.cache_slots)
		fill_cache(request);
	if (plan.phases)
		run_phase(request);
	if (request < plan.batch_end && one_in(plan.batch_odds))
		push(&held_phase, 0);
	if (plan.holders && request >= plan.leak_start && one_in(plan.leak_odds))
		leak();
}

int main(int count, char **arguments)
{
	state = ~(count > 1 ? strtoull(arguments[1], NULL, 10) : 0) * 0x9e3779b97f4a7c15U;
	GC_INIT();
	make_plan();
	held_server = GC_NEW(struct server);
	struct link **table = one_in(2) ? &held_table : &held_server->defaults;
	for (long i = one_in(2) ? between(1000, 15000) : 0; i > 0; i--)
		push(table, plan.table_type);
	for (long request = 0; request < plan.requests; request++)
		serve(request);
	if (plan.drops_batch)
		drop(&held_phase);
	printf("%s", kind_names[plan.kind]);
	for (int i = 0; i < plan.holders; i++)
		printf(" %s", place_names[plan.places[i]]);
	puts("");
}
