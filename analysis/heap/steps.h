/*
 * The paths from the roots, as a tree of steps. A step stands for all the objects of one type whose
 * path has the same types in the same order, once its loops are taken out.
 */
#ifndef GCLIFE_STEPS_H
#define GCLIFE_STEPS_H

#include "heap_graph.h"

/* A word that the source does not call a pointer. Its texts are the model's, as are a step's. */
struct cause {
	const char *holder; /* a type, or a variable */
	const char *field;  /* may be null */
	bool is_variable, is_pointer_free;
};

struct step {
	struct step *parent; /* null for a root */
	const char *name;
	struct cause cause; /* of the first suspect word on the way; its holder may be null */
	unsigned depth;
	enum root_kind root_kind; /* of its root */
	uint32_t covered;         /* for retain() */
	bool is_suspect;          /* it or an earlier one has a cause */
	bool is_gap;              /* it stands for any steps, and has no objects */
	bool is_rare;             /* as site_facts.h has it */

	/* The type that a pointer gives objects which have none; may be null. */
	const char *declared;
	uint64_t objects, bytes, retained;
	uint64_t direct;     /* objects that its parent led to, without a loop */
	uint64_t interior;   /* objects that an address within them led to */
	uint64_t unchecked;  /* those led to by a word of which the source says nothing */
	GHashTable *fields;  /* counts of objects, by the parent's field; may be null */
	GHashTable *repeats; /* the same by type and field, for those reached by a loop */
};

struct steps {
	GPtrArray *all;
	GHashTable *known;
	unsigned deep; /* how many are more than two steps from their root */
};

struct steps steps_new(void);
void steps_clear(struct steps *steps);

struct step *steps_root(struct steps *steps, const struct root *root);
/*
 * Where an edge leads; `to` has the name, the declared type, the cause and `is_rare`. A type that
 * the path has had already takes it back to that step. But a common type does not go back past a
 * rare one: an element that points to its container would hide the container so. In a tangle of
 * types nearly each object has a path of its own, so past a limit new paths get a gap.
 */
struct step *steps_follow(struct steps *steps, struct step *from, struct step to);

void step_count_field(GHashTable **counts, const char *name, uint64_t objects);
/* The names, those with most objects first. */
GPtrArray *step_fields(GHashTable *counts);

#endif
