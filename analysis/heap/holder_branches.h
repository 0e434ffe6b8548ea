/* The inside of a struct holder_tree, for holder_tree.c and holder_children.c. */
#ifndef GCLIFE_HOLDER_BRANCHES_H
#define GCLIFE_HOLDER_BRANCHES_H

#include "holder_names.h"
#include "holder_tree.h"

struct branch {
	struct holder holder;
	struct branch *parent;     /* null at the top */
	uint32_t number;           /* its index in `branches`, which is above its parent's */
	unsigned depth;            /* 1 at the top */
	bool is_wanted, has_start; /* the second is copied from a root */
	const struct step *step;   /* of a child's first object */
	uint64_t loose_objects, loose_bytes; /* of the objects for which no branch could be made */
};

struct holder_tree {
	struct holders holders;
	struct model *model;
	unsigned depth;
	const char *wanted;
	GPtrArray *branches;
	unsigned shown_children, hidden_children; /* down to `depth`, and below it */
	GHashTable *known;                        /* a set of the branches that are no groups */
	GHashTable *groups;                       /* a set, by their sharers */
	size_t sharers;                           /* in all the groups */
	GHashTable *tops;       /* by their sets of owners, in the snapshot that was added last */
	enum name_fit root_fit; /* how well the best root of that snapshot fits `wanted` */
};

/* Returns the root or the child with this parent, name, kind and field, and adds it if need be. */
struct branch *branch_find(struct holder_tree *tree, struct branch wanted);
/* Returns the root or the group that has the objects which this set of roots reaches. */
struct branch *branch_at_top(struct holder_tree *tree, struct owners *owners, uint32_t reached_by);

#endif
