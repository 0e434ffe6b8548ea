/*
 * A breadth-first search, which can prefetch, gives each vertex the set of the first vertex that
 * leads to it. That is the whole answer for every vertex that does not lie behind a meeting: an
 * edge whose source has a root that its target lacks.
 *
 * The vertices behind the meetings are then split into strongly connected components, by Pearce's
 * form of Tarjan's algorithm. All the vertices of a component have the same set, and the components
 * pass their sets on in topological order. That search is depth-first, and waits for every cache
 * miss.
 *
 * Most meetings lie near the roots, and most of the heap lies behind them. So the top of the graph
 * is solved by itself first, and the search of the rest starts with sets that are mostly final.
 */
#include "reach.h"

#include "large_array.h"
#include "pair_counts.h"

/* The top has at most one edge for this many vertices of the graph, and a few in any case. */
enum { TOP_PARTS = 256, TOP_LEAST_EDGES = 16, MEMO_BITS = 10 };

struct reach {
	const struct heap_graph *graph;
	struct root_sets *sets;
	uint32_t *set_of;
	/*
	 * This is the queue of a breadth-first search. After each one it lists the vertices of the
	 * finished components from its start, and stacks those of unfinished ones from its end.
	 */
	uint32_t *list;
	uint32_t listed, stacked;
	GArray *meetings;                  /* their sources */
	uint64_t included[1 << MEMO_BITS]; /* pairs of a set and one of its subsets */

	/*
	 * A vertex's mark is 0 until the depth-first search visits it, and then the lowest visit
	 * that it is known to lead back to. Finished components have marks that count down from
	 * UINT32_MAX.
	 */
	uint32_t *marks;
	uint32_t visits, component;
	struct visit {
		uint32_t vertex : 31, leads_back : 1;
		uint32_t edge;
	} * path;
};

/* Each stage of this pipeline reads what the stage before it has fetched. */
static ALWAYS_INLINE void prefetch_queued(const struct reach *reach, const uint32_t *next)
{
	const struct heap_graph *graph = reach->graph;
	__builtin_prefetch(&graph->firsts[next[3 * AHEAD]]);
	__builtin_prefetch(&graph->targets[graph->firsts[next[2 * AHEAD]]]);
	__builtin_prefetch(&reach->set_of[next[2 * AHEAD]]);
	const uint32_t first = graph->firsts[next[AHEAD]],
	               count = graph->firsts[next[AHEAD] + 1] - first;
	for (uint32_t i = 0; i < MIN(count, AHEAD); i++)
		__builtin_prefetch(&reach->set_of[graph->targets[first + i]]);
}

/* All the roots start together, so that those which point to one object do not meet behind it. */
static uint32_t queue_targets_of_roots(struct reach *reach)
{
	const struct heap_graph *graph = reach->graph;
	uint32_t queued = 0;
	for (uint32_t root = graph->nodes; root < graph->vertices; root++) {
		reach->set_of[root] = root_sets_single(reach->sets, root - graph->nodes);
		for (uint32_t edge = graph->firsts[root]; edge < graph->firsts[root + 1]; edge++) {
			uint32_t *set = &reach->set_of[graph->targets[edge]];
			if (!*set)
				reach->list[queued++] = graph->targets[edge];
			*set = root_sets_union(reach->sets, *set, reach->set_of[root]);
		}
	}
	return queued;
}

static inline bool includes(struct reach *reach, uint32_t set, uint32_t subset)
{
	const uint64_t pair = (uint64_t)set << 32 | subset;
	uint64_t *memo = &reach->included[pair_hash(set, subset) >> (32 - MEMO_BITS)];
	if (*memo != pair && root_sets_includes(reach->sets, set, subset))
		*memo = pair;
	return *memo == pair;
}

/* Queues the targets of a vertex that have no set yet, and returns the new length of the queue. */
static ALWAYS_INLINE uint32_t expand(struct reach *reach, uint32_t source, uint32_t queued)
{
	const uint32_t *targets = reach->graph->targets, end = reach->graph->firsts[source + 1];
	uint32_t *set_of = reach->set_of;
	const uint32_t set = set_of[source];
	bool meets = false;
	for (uint32_t edge = reach->graph->firsts[source]; edge < end; edge++) {
		if (end - edge > AHEAD)
			__builtin_prefetch(&set_of[targets[edge + AHEAD]]);
		const uint32_t known = set_of[targets[edge]];
		if (!known)
			set_of[reach->list[queued++] = targets[edge]] = set;
		else if (known != set && !meets)
			meets = !includes(reach, known, set);
	}
	if (meets)
		g_array_append_val(reach->meetings, source);
	return queued;
}

/*
 * Returns a new array of the vertices that were reached but not expanded. A wide vertex is left
 * among them, so that one large array cannot use up the search.
 */
static GArray *search_top(struct reach *reach)
{
	const uint32_t *firsts = reach->graph->firsts;
	GArray *border = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	uint32_t edges_left = TOP_LEAST_EDGES + reach->graph->vertices / TOP_PARTS;
	for (uint32_t at = 0, queued = queue_targets_of_roots(reach); at < queued; at++) {
		const uint32_t source = reach->list[at],
		               edges = firsts[source + 1] - firsts[source];
		if (edges > edges_left / 4) {
			g_array_append_val(border, source);
		} else {
			edges_left -= edges;
			queued = expand(reach, source, queued);
		}
	}
	return border;
}

static void search_the_rest(struct reach *reach, const GArray *border)
{
	uint32_t queued = 0;
	FOR_EACH_ITEM (const uint32_t, vertex, border)
		reach->list[queued++] = *vertex;
	for (uint32_t at = 0; at < queued; at++) {
		if (queued - at > 3 * AHEAD)
			prefetch_queued(reach, &reach->list[at]);
		queued = expand(reach, reach->list[at], queued);
	}
}

static struct visit enter(struct reach *reach, uint32_t vertex)
{
	const struct heap_graph *graph = reach->graph;
	const uint32_t first = graph->firsts[vertex], count = graph->firsts[vertex + 1] - first;
	for (uint32_t i = 0; i < MIN(count, AHEAD); i++) {
		__builtin_prefetch(&reach->marks[graph->targets[first + i]]);
		__builtin_prefetch(&graph->firsts[graph->targets[first + i]]);
	}
	reach->marks[vertex] = ++reach->visits;
	return (struct visit){vertex & INT32_MAX, false, first};
}

static void leave(struct reach *reach, struct visit visit)
{
	if (visit.leads_back) {
		reach->list[--reach->stacked] = visit.vertex;
		return;
	}
	while (reach->stacked < reach->graph->vertices &&
	       reach->marks[reach->list[reach->stacked]] >= reach->marks[visit.vertex]) {
		const uint32_t member = reach->list[reach->stacked++];
		reach->marks[reach->list[reach->listed++] = member] = reach->component;
	}
	reach->marks[reach->list[reach->listed++] = visit.vertex] = reach->component--;
}

/* A vertex without edges has nothing to pass on, so it needs no component. */
static bool needs_visit(const struct reach *reach, uint32_t vertex)
{
	return !reach->marks[vertex] &&
	       reach->graph->firsts[vertex] != reach->graph->firsts[vertex + 1];
}

static void find_components(struct reach *reach, uint32_t start)
{
	const uint32_t *firsts = reach->graph->firsts, *targets = reach->graph->targets;
	uint32_t *marks = reach->marks, depth = 0;
	for (reach->path[depth++] = enter(reach, start); depth;) {
		struct visit *visit = &reach->path[depth - 1];
		const uint32_t left = firsts[visit->vertex + 1] - visit->edge;
		if (!left) {
			leave(reach, reach->path[--depth]);
			continue;
		}
		if (left > AHEAD) {
			__builtin_prefetch(&marks[targets[visit->edge + AHEAD]]);
			__builtin_prefetch(&firsts[targets[visit->edge + AHEAD]]);
		}
		const uint32_t target = targets[visit->edge];
		if (needs_visit(reach, target)) {
			reach->path[depth++] = enter(reach, target);
			continue;
		}
		if (marks[target] && marks[target] < marks[visit->vertex]) {
			marks[visit->vertex] = marks[target];
			visit->leads_back = true;
		}
		visit->edge++;
	}
}

/*
 * Passes a set across a meeting, and searches behind each target whose set that enlarges. A source
 * that itself lies behind a meeting will pass its set on with its component.
 */
static void cross_meeting(struct reach *reach, uint32_t source)
{
	const struct heap_graph *graph = reach->graph;
	for (uint32_t edge = graph->firsts[source];
	     edge < graph->firsts[source + 1] && !reach->marks[source]; edge++) {
		const uint32_t target = graph->targets[edge], known = reach->set_of[target];
		reach->set_of[target] = root_sets_union(reach->sets, known, reach->set_of[source]);
		if (reach->set_of[target] != known && needs_visit(reach, target))
			find_components(reach, target);
	}
}

static void pass_on(struct reach *reach, uint32_t source)
{
	const struct heap_graph *graph = reach->graph;
	const uint32_t set = reach->set_of[source];
	for (uint32_t edge = graph->firsts[source]; edge < graph->firsts[source + 1]; edge++) {
		uint32_t *known = &reach->set_of[graph->targets[edge]];
		if (*known != set)
			*known = root_sets_union(reach->sets, *known, set);
	}
}

/* The components were finished in reverse topological order. */
static void settle_components(struct reach *reach)
{
	const uint32_t *list = reach->list;
	for (uint32_t end = reach->listed, start; end; end = start) {
		const uint32_t component = reach->marks[list[end - 1]];
		uint32_t set = reach->set_of[list[end - 1]];
		for (start = end - 1; start && reach->marks[list[start - 1]] == component; start--)
			set = root_sets_union(reach->sets, set, reach->set_of[list[start - 1]]);
		for (uint32_t i = start; i < end; i++)
			reach->set_of[list[i]] = set;
		for (uint32_t i = start; i < end; i++)
			pass_on(reach, list[i]);
	}
}

/* The vertices of the border get their sets, but count as finished, so nothing behind them is
 * searched. */
static void settle_meetings(struct reach *reach, const GArray *border)
{
	reach->listed = reach->visits = 0;
	reach->component = UINT32_MAX - 1;
	for (unsigned i = 0; border && i < border->len; i++)
		reach->marks[g_array_index(border, uint32_t, i)] = UINT32_MAX;
	FOR_EACH_ITEM (const uint32_t, source, reach->meetings)
		cross_meeting(reach, *source);
	g_array_set_size(reach->meetings, 0);
	settle_components(reach);
}

uint32_t *reach_find(const struct heap_graph *graph, struct root_sets *sets)
{
	g_autoptr(GArray) meetings = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	struct reach reach = {graph,
	                      sets,
	                      .set_of = large_array_new(graph->vertices, sizeof(uint32_t)),
	                      .list = large_array_new(graph->vertices, sizeof(uint32_t)),
	                      .stacked = graph->vertices,
	                      .meetings = meetings,
	                      .marks = large_array_new(graph->vertices, sizeof(uint32_t)),
	                      .path = large_array_new(graph->vertices, sizeof(struct visit))};
	g_autoptr(GArray) border = search_top(&reach);
	settle_meetings(&reach, border);
	large_array_free(reach.marks);
	reach.marks = large_array_new(graph->vertices, sizeof(uint32_t));
	search_the_rest(&reach, border);
	settle_meetings(&reach, NULL);
	large_array_free(reach.path);
	large_array_free(reach.marks);
	large_array_free(reach.list);
	return reach.set_of;
}
