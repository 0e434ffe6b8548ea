/*
 * Finds what else holds the objects on a path: the other roots that reach them, and the other
 * fields that point to them.
 */
#ifndef GCLIFE_OTHER_HOLDERS_H
#define GCLIFE_OTHER_HOLDERS_H

#include "amounts.h"
#include "walk.h"

/* Some of a step's objects, and the roots that reach those. */
struct sharing {
	struct owners *owners;
	uint32_t set;
	uint64_t objects, bytes;
};

/* A field that points to a step's objects, and is not the one that their path goes through. */
struct referrer {
	const char *name; /* such as `bus -> ... -> struct listener.user` */
	const struct step *root;
	bool is_root; /* the field is in the root itself */
	uint64_t pointers;
};

/*
 * Fills in the steps' `sharings`, which refer to `input->owners`. If a type was asked about, it
 * also fills in the `referrers` of the steps on that type's paths.
 */
void other_holders_find(const struct heap_graph *graph, const struct walked *walked,
                        const struct walk_input *input);

/* Returns a new array of struct amount: the other roots that reach a step's objects, most first. */
GArray *other_roots(const struct step *step);
/*
 * Returns a new array of struct referrer, most pointers first. It has those of the path's last
 * step, and those of an earlier step that have as many pointers as that step has objects.
 */
GArray *other_referrers(const struct step *last);

#endif
