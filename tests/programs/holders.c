/* usage: holders SCENE [NUMBER]. Each scene holds objects in another way. */
#define GC_THREADS
#include <gc.h>
#include <gc/gc_typed.h>
#include <gclife-heap.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

struct leaf {
	char text[100];
};

struct link {
	struct link *next;
	struct leaf *leaf;
};

struct opaque {
	struct leaf *unscanned, *scanned;
};

struct mixed {
	struct link *link;
	struct {
		uintptr_t hash;
	} keys[2];
};

struct link *chain, *other_chain;
struct opaque *opaque;
struct mixed *mixed;
void *tree;
char *middle;
uintptr_t cookie;
static long number;
static sem_t holding;

static struct leaf *new_leaf(void)
{
	return GC_NEW_ATOMIC(struct leaf);
}

static struct link *new_link(struct link *next, struct leaf *leaf)
{
	struct link *link = GC_NEW(struct link);
	*link = (struct link){next, leaf};
	return link;
}

/* The collector does not look into these, so the longer way is the only one. */
static void atomic(void)
{
	opaque = GC_NEW_ATOMIC(struct opaque);
	*opaque = (struct opaque){new_leaf(), new_leaf()};
	chain = new_link(new_link(NULL, opaque->unscanned), NULL);
}

static void typed(void)
{
	GC_word pointers[GC_BITMAP_SIZE(struct opaque)] = {0};
	GC_set_bit(pointers, GC_WORD_OFFSET(struct opaque, scanned));
	opaque = GC_malloc_explicitly_typed(
	        sizeof *opaque, GC_make_descriptor(pointers, GC_WORD_LEN(struct opaque)));
	*opaque = (struct opaque){new_leaf(), new_leaf()};
	chain = new_link(new_link(NULL, opaque->unscanned), NULL);
}

static void uncollectable(void)
{
	struct link *link = GC_NEW_UNCOLLECTABLE(struct link);
	*(struct leaf *volatile *)&link->leaf = new_leaf();
}

static void interior(void)
{
	struct leaf *leaf = new_leaf();
	middle = leaf->text + 40;
	chain = new_link(NULL, leaf);
}

static void displaced(void)
{
	GC_register_displacement(40);
	interior();
}

static void registered(void)
{
	struct leaf **outside = malloc(sizeof(struct leaf *));
	*outside = new_leaf();
	GC_add_roots(outside, outside + 1);
} /* NOLINT(clang-analyzer-unix.Malloc): it is a root to the end */

static void finalize(void *object, void *data)
{
	(void)object, (void)data;
}

static void finalizer(void)
{
	chain = new_link(NULL, NULL);
	GC_REGISTER_FINALIZER(chain, finalize, new_leaf(), NULL, NULL);
}

static void shared(void)
{
	chain = new_link(NULL, new_leaf());
	other_chain = new_link(NULL, chain->leaf);
}

/* One leaf is held by a variable, one by a field, and one by a field and a pointer too. */
static void numbers(void)
{
	cookie = (uintptr_t)new_leaf();
	mixed = GC_NEW(struct mixed);
	mixed->link = new_link(new_link(NULL, new_leaf()), NULL);
	mixed->keys[0].hash = (uintptr_t)mixed->link->next->leaf;
	mixed->keys[1].hash = (uintptr_t)new_leaf();
}

static void *hold(void *unused)
{
	struct leaf *volatile held = new_leaf();
	prctl(PR_SET_NAME, "worker");
	sem_post(&holding);
	while (held)
		pause();
	return unused;
}

static void stacks(void)
{
	pthread_t thread;
	struct link *volatile held = new_link(NULL, NULL);
	pthread_create(&thread, NULL, hold, NULL);
	sem_wait(&holding);
	printf("%d\n", gclife_snapshot() && held);
}

static void list(void)
{
	for (long i = 0; i < number; i++)
		chain = new_link(chain, NULL);
}

/* A tree whose nodes have 26 types at random, as a compiler's has, and some edges across it. */
#define KIND(letter)                                                                               \
	case __COUNTER__: {                                                                        \
		struct letter {                                                                    \
			void *children[3];                                                         \
		};                                                                                 \
		return GC_NEW(struct letter)->children;                                            \
	}

static void **new_node(unsigned *seed)
{
	/* clang-format off */
	switch (rand_r(seed) % 26) {
	KIND(a) KIND(b) KIND(c) KIND(d) KIND(e) KIND(f) KIND(g) KIND(h) KIND(i) KIND(j) KIND(k) KIND(l) KIND(m)
	KIND(n) KIND(o) KIND(p) KIND(q) KIND(r) KIND(s) KIND(t) KIND(u) KIND(v) KIND(w) KIND(x) KIND(y) KIND(z)
	}
	/* clang-format on */
	return NULL;
}

static void tangle(void)
{
	void ***nodes = calloc((size_t)number, sizeof *nodes);
	unsigned seed = 1;
	tree = nodes[0] = new_node(&seed);
	for (long i = 1; i < number; i++) {
		nodes[(i - 1) / 2][i % 2] = nodes[i] = new_node(&seed);
		nodes[i][2] = nodes[rand_r(&seed) % i];
	}
	free(nodes);
}

/* A hash table with chains, whose links are made in no order. */
static void table(void)
{
	const long slots = number / 8 + 1;
	struct link **chains = GC_MALLOC((size_t)slots * sizeof(struct link *));
	unsigned seed = 1;
	tree = chains;
	for (long i = 0; i < number / 2; i++) {
		struct link **slot = &chains[rand_r(&seed) % slots];
		*slot = new_link(*slot, new_leaf());
	}
}

static void secret(void)
{
	for (int i = 0; i < 1000; i++) {
		chain = new_link(chain, new_leaf());
		strcpy(chain->leaf->text, "swordfish");
	}
}

/* Snapshots of 1,000 and 2,000 links. Each is cut loose, so that a stale word can hold only one. */
static void growing(void)
{
	number = 1000;
	for (int i = 0; i < 2; i++) {
		list();
		printf("%d\n", gclife_snapshot());
	}
	for (struct link *next; chain; chain = next) {
		next = chain->next;
		chain->next = NULL;
	}
}

static const struct {
	const char *name;
	void (*run)(void);
} scenes[] = {
#define SCENE(name)                                                                                \
	{                                                                                          \
#name, name                                                                        \
	}
        SCENE(atomic),    SCENE(typed),      SCENE(uncollectable), SCENE(interior),
        SCENE(displaced), SCENE(registered), SCENE(finalizer),     SCENE(shared),
        SCENE(numbers),   SCENE(stacks),     SCENE(list),          SCENE(secret),
        SCENE(growing),   SCENE(tangle),     SCENE(table),
};

/* For the benchmark: prints its microseconds. */
static void time_collection(void)
{
	struct timespec start, end;
	GC_gcollect();
	clock_gettime(CLOCK_MONOTONIC, &start);
	GC_gcollect();
	clock_gettime(CLOCK_MONOTONIC, &end);
	printf("%ld\n",
	       (end.tv_sec - start.tv_sec) * 1000000 + (end.tv_nsec - start.tv_nsec) / 1000);
}

int main(int count, char **arguments)
{
	if (getenv("NO_INTERIOR_POINTERS"))
		GC_set_all_interior_pointers(0);
	GC_INIT();
	sem_init(&holding, 0, 0);
	number = count > 2 ? strtol(arguments[2], NULL, 10) : 0;
	for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
		if (strcmp(arguments[1], scenes[i].name) == 0)
			scenes[i].run();
	if (getenv("TIME_COLLECTION"))
		time_collection();
}
