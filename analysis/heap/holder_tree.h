/* Builds the holders of one or more snapshots from their owners and their dominator trees. */
#ifndef GCLIFE_HOLDER_TREE_H
#define GCLIFE_HOLDER_TREE_H

#include "dominators.h"
#include "holders.h"
#include "owners.h"
#include "walk.h"

/* `depth` and `wanted` are the `depth` and the `holder` of a struct why_choice. */
struct holder_tree *holder_tree_new(struct model *model, unsigned depth, const char *wanted);
void holder_tree_free(struct holder_tree *tree);

/* Adds a snapshot's roots and groups. `sites` has the names of each site, by its number. */
void holder_tree_add_roots(struct holder_tree *tree, struct owners *owners,
                           const struct holding *sites);
/*
 * Adds the children for the snapshot that was added last. The dominators must be those of the graph
 * after owners_cut_passing_edges(), and this overwrites their `nearest`.
 */
void holder_tree_add_children(struct holder_tree *tree, const struct heap_graph *graph,
                              struct owners *owners, const struct walked *walked,
                              struct dominators *dominators);

/* Sums and sorts the holders. Call it once. The result lasts as long as the tree. */
struct holders *holder_tree_finish(struct holder_tree *tree);

#endif
