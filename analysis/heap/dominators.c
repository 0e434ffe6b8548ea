#include "dominators.h"

#include <glib.h>
#include <stdbool.h>

/* All but `rank` are by rank, which is the order of a search in depth. */
struct work {
	const struct digraph *graph;
	uint32_t count;
	uint32_t *rank, *vertex, *parent;
	uint32_t *firsts, *sources; /* the edges into each, but for those of the search */
	uint32_t *semi, *label, *nearest, *bucket, *stack;
};

static void search(struct work *work)
{
	const struct digraph *graph = work->graph;
	g_autofree uint32_t *next_edge = g_new(uint32_t, graph->vertices + 1);
	for (uint32_t root = graph->first_root, at = 0; at || root < graph->vertices;) {
		if (at && next_edge[at] == graph->firsts[work->vertex[at] + 1]) {
			at = work->parent[at];
			continue;
		}
		const uint32_t vertex = at ? graph->targets[next_edge[at]++] : root++;
		if (work->rank[vertex])
			continue;
		work->parent[work->count] = at;
		at = work->rank[vertex] = work->count++;
		work->vertex[at] = vertex;
		next_edge[at] = graph->firsts[vertex];
	}
}

/*
 * An edge from a lower rank only bounds its target's semidominator, so only those from a higher
 * one are turned round. The first pass counts them, and the second files them.
 */
static void turn_edges(struct work *work, bool counts)
{
	const struct digraph *graph = work->graph;
	for (uint32_t vertex = 0; vertex < graph->vertices; vertex++) {
		const uint32_t from = work->rank[vertex];
		for (uint32_t edge = graph->firsts[vertex];
		     from && edge < graph->firsts[vertex + 1]; edge++) {
			const uint32_t to = work->rank[graph->targets[edge]];
			if (from > to && counts)
				work->firsts[to]++;
			else if (from > to)
				work->sources[--work->firsts[to]] = from;
			else if (counts)
				work->semi[to] = MIN(work->semi[to], from);
		}
	}
}

static void find_sources(struct work *work)
{
	work->semi = g_memdup2(work->parent, work->count * sizeof *work->parent);
	work->firsts = g_new0(uint32_t, work->count + 1);
	turn_edges(work, true);
	for (uint32_t i = 1; i <= work->count; i++)
		work->firsts[i] += work->firsts[i - 1];
	work->sources = g_new(uint32_t, work->firsts[work->count]);
	if (work->sources)
		turn_edges(work, false);
	g_clear_pointer(&work->rank, g_free);
}

/*
 * The vertex with the least semidominator on the way up from one, among the ranks from `linked` on.
 * It shortens the way in `parent`.
 */
static uint32_t least_above(struct work *work, uint32_t start, uint32_t linked)
{
	uint32_t depth = 0, at = start;
	for (; work->parent[at] >= linked; at = work->parent[at])
		work->stack[depth++] = at;
	while (depth) {
		const uint32_t below = work->stack[--depth];
		if (work->semi[work->label[at]] < work->semi[work->label[below]])
			work->label[below] = work->label[at];
		work->parent[below] = work->parent[at];
		at = below;
	}
	return work->label[start];
}

/* While a vertex waits in a bucket, `nearest` has the next one there. */
static void empty_bucket(struct work *work, uint32_t owner)
{
	for (uint32_t at = work->bucket[owner], next; at; at = next) {
		const uint32_t least = least_above(work, at, owner + 1);
		next = work->nearest[at];
		work->nearest[at] = work->semi[least] < work->semi[at] ? least : owner;
	}
}

static void find_nearest(struct work *work)
{
	for (uint32_t at = work->count - 1; at > 0; at--) {
		empty_bucket(work, at);
		for (uint32_t edge = work->firsts[at]; edge < work->firsts[at + 1]; edge++) {
			const uint32_t least = least_above(work, work->sources[edge], at + 1);
			work->semi[at] = MIN(work->semi[at], work->semi[least]);
		}
		work->label[at] = at;
		work->nearest[at] = work->semi[at];
		if (work->semi[at] != work->parent[at]) {
			work->nearest[at] = work->bucket[work->semi[at]];
			work->bucket[work->semi[at]] = at;
		}
	}
	empty_bucket(work, 0);
	for (uint32_t at = 1; at < work->count; at++)
		if (work->nearest[at] != work->semi[at])
			work->nearest[at] = work->nearest[work->nearest[at]];
}

struct dominators dominators_find(const struct digraph *graph)
{
	struct work work = {.graph = graph,
	                    .count = 1,
	                    .rank = g_new0(uint32_t, graph->vertices),
	                    .vertex = g_new0(uint32_t, graph->vertices + 1),
	                    .parent = g_new0(uint32_t, graph->vertices + 1)};
	search(&work);
	find_sources(&work);
	work.label = g_new(uint32_t, work.count);
	work.nearest = g_new0(uint32_t, work.count);
	work.bucket = g_new0(uint32_t, work.count);
	work.stack = g_new(uint32_t, work.count);
	find_nearest(&work);
	uint32_t *spent[] = {work.parent, work.firsts, work.sources, work.semi,
	                     work.label,  work.bucket, work.stack};
	for (size_t i = 0; i < G_N_ELEMENTS(spent); i++)
		g_free(spent[i]);
	return (struct dominators){work.count, work.vertex, work.nearest};
}

void dominators_clear(struct dominators *dominators)
{
	g_free(dominators->vertex);
	g_free(dominators->nearest);
}
