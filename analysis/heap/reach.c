/*
 * First a breadth-first search, which can prefetch, gives each vertex the set of the first vertex
 * that leads to it. That is the whole answer for every vertex that does not lie behind a meeting:
 * an edge whose two ends got different sets.
 *
 * The vertices behind the meetings are then split into strongly connected components, by Pearce's
 * form of Tarjan's algorithm. All the vertices of a component have the same set, and the components
 * pass their sets on in topological order.
 */
#include "reach.h"

#include "large_array.h"

struct reach {
	const struct heap_graph *graph;
	struct root_sets *sets;
	uint32_t *set_of;
	/*
	 * This is first the queue of the breadth-first search. Later it lists the vertices of the
	 * finished components from its start, and stacks those of unfinished ones from its end.
	 */
	uint32_t *list;
	uint32_t listed, stacked;
	GArray *meetings; /* their sources */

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

static void search_breadth_first(struct reach *reach)
{
	const uint32_t *firsts = reach->graph->firsts, *targets = reach->graph->targets;
	uint32_t *set_of = reach->set_of, *queue = reach->list;
	for (uint32_t at = 0, queued = queue_targets_of_roots(reach); at < queued; at++) {
		if (queued - at > 3 * AHEAD)
			prefetch_queued(reach, &queue[at]);
		const uint32_t source = queue[at], set = set_of[source], end = firsts[source + 1];
		bool meets = false;
		for (uint32_t edge = firsts[source]; edge < end; edge++) {
			if (end - edge > AHEAD)
				__builtin_prefetch(&set_of[targets[edge + AHEAD]]);
			if (!set_of[targets[edge]])
				set_of[queue[queued++] = targets[edge]] = set;
			meets |= set_of[targets[edge]] != set;
		}
		if (meets)
			g_array_append_val(reach->meetings, source);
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
	                      .component = UINT32_MAX,
	                      .path = large_array_new(graph->vertices, sizeof(struct visit))};
	search_breadth_first(&reach);
	FOR_EACH_ITEM (const uint32_t, source, meetings)
		cross_meeting(&reach, *source);
	large_array_free(reach.path);
	settle_components(&reach);
	large_array_free(reach.marks);
	large_array_free(reach.list);
	return reach.set_of;
}
