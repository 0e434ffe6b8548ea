/*
 * Objects that only their pointers can name, and pointers that must name nothing. It prints
 * "ready", and waits for the end of its input. Each kind of object has its own count.
 */
#include <gc.h>
#include <stdint.h>
#include <stdio.h>

struct session {
	struct session *next;
	char *user;
	struct limits *limits;
	long id;
};

struct limits {
	double low, high;
};

typedef struct {
	long key;
	struct session *session;
} entry_t;

struct text {
	struct text *next;
	size_t length;
	char bytes[];
};

struct point {
	struct limits *limits;
	long x, y;
};

/* A circle has the slot of a shape, and a polygon has the size of several shapes. */
struct shape {
	struct shape *next;
	struct label *label;
};

struct circle {
	struct shape base;
	long radius;
};

struct polygon {
	struct shape base;
	struct shape *neighbours[6];
};

struct label {
	long letters[7];
};

#define HEADER                                                                                     \
	struct value *older;                                                                       \
	long tag

struct value {
	HEADER;
};

struct number {
	HEADER;
	long digits;
};

/* These two have the same size. */
struct apple {
	long seeds[9];
};

struct pear {
	long stalks[9];
};

struct basket {
	union {
		struct apple *apple;
		struct pear *pear;
	} fruit;
	union {
		struct apple *apple;
		uintptr_t bits;
	} tagged;
	void *anything;
	struct apple *cast;
	struct pear *uncast;
};

struct job {
	struct job *next;
	long steps[11];
};

struct session **buckets;
entry_t *entries[300];
struct text *texts;
struct point *points;
double *samples[40];
struct shape *shapes;
struct value *values;
struct basket *baskets[70];

static __attribute__((noinline)) void make_named(void)
{
	buckets = GC_MALLOC(256 * sizeof *buckets);
	for (int i = 0; i < 1000; i++) {
		struct session *session = GC_NEW(struct session);
		*session = (struct session){buckets[i % 256],
		                            GC_STRDUP("a user with a name of over 32 bytes"),
		                            GC_NEW_ATOMIC(struct limits), i};
		buckets[i % 256] = session;
	}
	for (int i = 0; i < 300; i++) {
		entries[i] = GC_NEW(entry_t);
		*entries[i] = (entry_t){i, buckets[i % 256]};
	}
	for (size_t i = 0; i < 200; i++) {
		struct text *text = GC_MALLOC(sizeof(struct text) + i * 7);
		*text = (struct text){texts, i * 7};
		texts = text;
	}
	points = GC_MALLOC(100 * sizeof(struct point));
	for (int i = 0; i < 100; i++)
		points[i] = (struct point){GC_NEW_ATOMIC(struct limits), i, i};
	for (int i = 0; i < 40; i++)
		samples[i] = GC_MALLOC_ATOMIC(50 * sizeof(double));
}

static __attribute__((noinline)) void make_misleading(void)
{
	for (int i = 0; i < 120; i++) {
		struct shape *shape =
		        i % 2 ? &GC_NEW(struct circle)->base : &GC_NEW(struct polygon)->base;
		*shape = (struct shape){shapes, GC_NEW_ATOMIC(struct label)};
		shapes = shape;
	}
	for (int i = 0; i < 90; i++) {
		struct number *number = GC_NEW(struct number);
		number->older = values;
		values = (struct value *)number;
	}
	for (int i = 0; i < 70; i++) {
		struct basket *basket = baskets[i] = GC_NEW(struct basket);
		basket->fruit.pear = GC_NEW(struct pear);
		basket->tagged.bits = (uintptr_t)GC_NEW(struct pear);
		basket->anything = GC_NEW(struct pear);
		basket->uncast = GC_NEW(struct pear);
		basket->cast = (struct apple *)basket->uncast;
	}
}

static __attribute__((noinline)) struct job *make_jobs(void)
{
	struct job *jobs = NULL;
	for (int i = 0; i < 500; i++) {
		struct job *job = GC_NEW(struct job);
		job->next = jobs;
		jobs = job;
	}
	return jobs;
}

int main(void)
{
	GC_INIT();
	make_named();
	make_misleading();
	struct job *jobs = make_jobs();
	GC_gcollect();
	puts("ready");
	(void)fflush(stdout);
	while (getchar() != EOF)
		continue;
	return (int)jobs->steps[0];
}
