/*
 * Holds the paths from the roots as a tree of steps. A step stands for all the objects of one type
 * whose paths have the same types in the same order, once loops are removed.
 */
#ifndef GCLIFE_STEPS_H
#define GCLIFE_STEPS_H

#include "heap_graph.h"

/*
 * A suspect word: it holds an address, but is not declared as a pointer. The strings here and in a
 * step come from model_text().
 */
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
	enum root_kind root_kind;      /* of its root */
	enum heap_container container; /* in whose spare capacity its parent has it, or 0 */
	uint32_t covered;              /* for retain() */
	bool is_suspect;               /* this step or an earlier one has a cause */
	bool is_gap;                   /* it replaces the middle of a path, and has no objects */
	bool is_rare;                  /* see site_facts.h */
	bool is_unfolded;              /* an earlier step has its type, but see loops.h */

	/* For untyped objects, the type that the pointer to them declares; may be null. */
	const char *declared;
	const char *landmark; /* the field that leads to it, if that is one; see landmarks.h */
	uint64_t objects, bytes, retained;
	uint64_t direct;              /* objects that its parent led to, without a loop */
	uint64_t interior;            /* objects reached by an interior pointer */
	uint64_t unchecked;           /* objects reached by a word with no known declaration */
	GHashTable *fields;           /* counts of objects, by the parent's field; may be null */
	GHashTable *repeats;          /* the same by type and field, for those reached by a loop */
	GArray *sharings, *referrers; /* see other_holders.h; each may be null */
	GArray *examples;             /* see examples.h; may be null */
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
 * Returns the step that an edge from `from` leads to. `to` supplies the name, the declared type,
 * the cause, the container, the landmark and `is_rare`.
 *
 * If the path already has that type, the edge loops back to the earlier step. But a common type
 * never loops back past a rare one, because an element that points to its container would then hide
 * the container. No loop hides a step into spare capacity either, and only a landmark that recurs
 * loops back past a landmark. In a tangled heap nearly every
 * object has a path of its own, so beyond a limit new paths are shortened with a gap.
 */
struct step *steps_follow(struct steps *steps, struct step *from, struct step to);
/*
 * Gives the objects that loop from `from` back to `to` a step of their own, below `from`. Later
 * steps do not loop back past that step. Returns false if it had done so before.
 */
bool steps_unfold(struct steps *steps, struct step *from, const struct step *to);

/* Returns whether `step` is `top`, or lies below it. */
static inline bool step_is_within(const struct step *step, const struct step *top)
{
	while (step && step->depth > top->depth)
		step = step->parent;
	return step == top;
}

void step_count_field(GHashTable **counts, const char *name, uint64_t objects);
/* Returns a new array of the field names, those with most objects first. */
GPtrArray *step_fields(GHashTable *counts);

#endif
