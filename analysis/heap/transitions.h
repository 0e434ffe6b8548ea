/*
 * Works out where an edge leads a path: to which step, and by which view its target is read. Edges
 * that are alike share one transition, so that is done once for millions of them.
 */
#ifndef GCLIFE_TRANSITIONS_H
#define GCLIFE_TRANSITIONS_H

#include "loops.h"
#include "site_facts.h"
#include "walk.h"

/* A state is a step, and the view by which its objects are read. State 0 means "not reached". */
struct state {
	struct step *step;
	struct view view;
	uint32_t number;
};

/* The cached outcome for all the edges from one field, in one state, to objects of one site. */
struct transition {
	uint64_t offset;
	uint32_t from, site;
	bool is_interior;
	uint8_t container; /* see `containers` in heap_graph.h */

	bool is_suspect, is_checked, is_followed_last;
	const char *field;
	struct step *step;
	uint32_t one, many; /* the arrival of a single element, and of an array */
	uint64_t stride;    /* the size of an element, or 0 if `many` is not used */
	struct lap_rule rule;
	uint64_t taken, again; /* see loops_count() */
	uint64_t objects, bytes;
};

enum { TRANSITION_CACHE_SIZE = 1 << 12 };

struct transitions {
	struct steps *steps;
	struct heap_graph *graph;
	const struct walk_input *input;
	struct model *model;
	struct site_table *sites;
	const bool *landmarks;
	GPtrArray *states;
	GPtrArray *all; /* the transitions, in the order in which they were found */
	GArray *arrivals;
	GHashTable *known_states, *by_key;
	GHashTable *known_arrivals; /* maps a copy of each arrival to its index */
	struct transition *cache[TRANSITION_CACHE_SIZE];
};

struct transitions *transitions_new(struct steps *steps, struct heap_graph *graph,
                                    const struct walk_input *input, struct site_table *sites,
                                    const bool *landmarks);
/* Frees all but the array of arrivals, which it returns. */
GArray *transitions_finish(struct transitions *known);

/* Returns the index of an arrival, whose state need not be set. */
uint32_t transitions_arrival(struct transitions *known, struct arrival wanted);
/* The slow path of transitions_find(). */
struct transition *transitions_look_up(struct transitions *known, const struct transition *wanted);

static inline guint transition_hash(const void *data)
{
	const struct transition *transition = data;
	return (guint)((transition->offset + ((uint64_t)transition->from << 40) +
	                ((uint64_t)transition->site << 20) + transition->is_interior) *
	                       0x9e3779b97f4a7c15 >>
	               40);
}

static inline gboolean transition_equal(const void *left, const void *right)
{
	const struct transition *a = left, *b = right;
	return a->offset == b->offset && a->from == b->from && a->site == b->site &&
	       a->is_interior == b->is_interior && a->container == b->container;
}

/* Returns the transition for an edge whose source is in the state `from`. */
static inline struct transition *transitions_find(struct transitions *known, uint32_t from,
                                                  uint32_t edge)
{
	const struct heap_graph *graph = known->graph;
	const struct state *state = known->states->pdata[from];
	const struct transition wanted = {.offset = heap_graph_offset(graph, edge, state->view),
	                                  .from = from,
	                                  .site = graph->sites[graph->targets[edge]] / 2,
	                                  .is_interior = graph->words[edge] % 2,
	                                  .container =
	                                          graph->containers ? graph->containers[edge] : 0};
	struct transition **cached =
	        &known->cache[transition_hash(&wanted) % TRANSITION_CACHE_SIZE];
	if (G_LIKELY(*cached && transition_equal(*cached, &wanted)))
		return *cached;
	return *cached = transitions_look_up(known, &wanted);
}

/* Unfolds the loops that the counts of a finished walk call for. Returns whether there were any. */
bool transitions_unfold_loops(const struct transitions *known);
/* Adds the counts of a finished walk to the steps. */
void transitions_book(const struct transitions *known);

#endif
