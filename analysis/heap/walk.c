#include "walk.h"

#include "landmarks.h"
#include "large_array.h"
#include "stack_words.h"
#include "transitions.h"

enum {
	FEW_ELEMENTS = 4, /* a shorter "array" may really be a larger record */
	TRIFLE = 256,     /* bytes */
	MOST_WALKS = 4,   /* each further walk follows the unfolding of some loops */
};

struct edge {
	uint32_t source, index;
	laps_t laps; /* of the source */
};

struct walk {
	struct heap_graph *graph;
	struct transitions *transitions;
	uint32_t *arrival_of, *queue;
	laps_t *laps; /* of each vertex in the queue */
	uint32_t queued, visited;
	GArray *suspects; /* edges that are followed last */
};

static uint32_t state_of(const struct walk *walk, uint32_t vertex)
{
	return g_array_index(walk->transitions->arrivals, struct arrival, walk->arrival_of[vertex])
	        .state;
}

static void take(struct walk *walk, struct transition *transition, uint32_t node, laps_t laps)
{
	const uint64_t size = walk->graph->sizes[node];
	const bool is_many = transition->stride && size >= FEW_ELEMENTS * transition->stride &&
	                     size % transition->stride == 0;
	walk->arrival_of[node] = is_many ? transition->many : transition->one;
	walk->laps[walk->queued] = (laps & transition->rule.kept) | transition->rule.own;
	walk->queue[walk->queued++] = node;
	transition->taken++;
	transition->again += (laps & transition->rule.own) != 0;
	if (heap_graph_counts(walk->graph, node)) {
		const struct weight weight = heap_graph_weight(walk->graph, node);
		transition->objects += weight.objects;
		transition->bytes += weight.bytes;
	}
}

static ALWAYS_INLINE void prefetch_target(const struct walk *walk, uint32_t edge)
{
	const uint32_t target = walk->graph->targets[edge];
	__builtin_prefetch(&walk->arrival_of[target]);
	__builtin_prefetch(&walk->graph->sites[target]);
	__builtin_prefetch(&walk->graph->sizes[target]);
}

/*
 * Prefetches for three queued vertices in a pipeline: each stage reads what the previous one
 * fetched.
 */
static ALWAYS_INLINE void prefetch_queued(const struct walk *walk)
{
	const struct heap_graph *graph = walk->graph;
	if (walk->queued - walk->visited <= 3 * AHEAD)
		return;
	const uint32_t *next = &walk->queue[walk->visited];
	const uint32_t far = next[3 * AHEAD], middle = next[2 * AHEAD], near = next[AHEAD];
	__builtin_prefetch(&graph->firsts[far]);
	__builtin_prefetch(&walk->arrival_of[middle]);
	__builtin_prefetch(&graph->targets[graph->firsts[middle]]);
	__builtin_prefetch(&graph->words[graph->firsts[middle]]);
	const uint32_t first = graph->firsts[near], count = graph->firsts[near + 1] - first;
	for (uint32_t i = 0; i < MIN(count, AHEAD); i++)
		prefetch_target(walk, first + i);
}

static void spread(struct walk *walk)
{
	const struct heap_graph *graph = walk->graph;
	while (walk->visited < walk->queued) {
		prefetch_queued(walk);
		const laps_t laps = walk->laps[walk->visited];
		const uint32_t source = walk->queue[walk->visited++],
		               end = graph->firsts[source + 1], state = state_of(walk, source);
		for (uint32_t edge = graph->firsts[source]; edge < end; edge++) {
			if (end - edge > AHEAD)
				prefetch_target(walk, edge + AHEAD);
			if (walk->arrival_of[graph->targets[edge]])
				continue;
			struct transition *transition =
			        transitions_find(walk->transitions, state, edge);
			if (transition->is_followed_last)
				g_array_append_vals(walk->suspects,
				                    &(struct edge){source, edge, laps}, 1);
			else
				take(walk, transition, graph->targets[edge], laps);
		}
	}
}

static void take_if_new(struct walk *walk, struct edge edge)
{
	const uint32_t target = walk->graph->targets[edge.index];
	if (!walk->arrival_of[target])
		take(walk,
		     transitions_find(walk->transitions, state_of(walk, edge.source), edge.index),
		     target, edge.laps);
}

static void follow(struct walk *walk, struct edge edge)
{
	take_if_new(walk, edge);
	spread(walk);
}

static void follow_suspects(struct walk *walk)
{
	for (unsigned i = 0; i < walk->suspects->len; i++)
		follow(walk, g_array_index(walk->suspects, struct edge, i));
	g_array_set_size(walk->suspects, 0);
}

/* Roots that retain only a trifle count as equal. */
static uint64_t weight_of(const struct owners *owners, uint32_t root)
{
	return owners->retained[root] < TRIFLE ? 0 : owners->retained[root];
}

/* Of two roots that are equally near, the one that is only a cursor in an array comes second. */
static int heaviest_first(const void *left, const void *right, void *data)
{
	const struct owners *owners = data;
	const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
	if (weight_of(owners, a) != weight_of(owners, b))
		return weight_of(owners, a) > weight_of(owners, b) ? -1 : 1;
	return g_array_index(owners->roots, struct root, b).has_start -
	       g_array_index(owners->roots, struct root, a).has_start;
}

/* Uncollectable objects are searched together with the globals. */
static enum root_kind search_kind(const struct root *root)
{
	return root->kind == ROOT_UNCOLLECTABLE ? ROOT_GLOBAL : root->kind;
}

/*
 * Searches from the roots of one kind in the order of their retained bytes, and from those that
 * retain equally much together. The words of stacks are left to follow_stacks().
 */
static void search_from_roots(struct walk *walk, enum root_kind kind)
{
	const struct heap_graph *graph = walk->graph;
	struct owners *owners = walk->transitions->input->owners;
	uint64_t previous = 0;
	g_autoptr(GArray) numbers = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	for (uint32_t i = 0; i < graph->roots->len; i++)
		if (search_kind(&g_array_index(graph->roots, struct root, i)) == kind)
			g_array_append_val(numbers, i);
	g_array_sort_with_data(numbers, heaviest_first, owners);
	FOR_EACH_ITEM (const uint32_t, number, numbers) {
		const struct root *root = &g_array_index(graph->roots, struct root, *number);
		if (weight_of(owners, *number) != previous)
			spread(walk);
		previous = weight_of(owners, *number);
		walk->arrival_of[graph->nodes + *number] = transitions_arrival(
		        walk->transitions,
		        (struct arrival){steps_root(walk->transitions->steps, root),
		                         .view.shape = root->shape});
		if (kind != ROOT_STACK)
			walk->queue[walk->queued++] = graph->nodes + *number;
	}
}

static bool is_left(const struct walk *walk, uint32_t node)
{
	return !walk->arrival_of[node] && heap_graph_counts(walk->graph, node);
}

/* Returns a new array that says, for each node, whether a node without a path points to it. */
static bool *find_held(const struct walk *walk)
{
	const struct heap_graph *graph = walk->graph;
	bool *is_held = g_new0(bool, graph->nodes);
	for (uint32_t node = 0; node < graph->nodes; node++)
		for (uint32_t edge = graph->firsts[node];
		     is_left(walk, node) && edge < graph->firsts[node + 1]; edge++)
			is_held[graph->targets[edge]] = true;
	return is_held;
}

static void follow_stacks(struct walk *walk)
{
	g_autofree bool *is_held = find_held(walk);
	g_autoptr(GArray) words =
	        stack_words_in_order(walk->graph, walk->transitions->sites, is_held);
	for (unsigned i = 0; i < words->len; i++) {
		const struct stack_word *word = &g_array_index(words, struct stack_word, i);
		if (i && stack_words_compare(word - 1, word) != 0)
			spread(walk);
		take_if_new(walk, (struct edge){word->source, word->edge, 0});
	}
}

/*
 * Gives the unknown root to the nodes that libgc marked but no root reached. Nodes that no other
 * such node points to come first, and then those on cycles.
 */
static void adopt_the_rest(struct walk *walk)
{
	struct heap_graph *graph = walk->graph;
	g_autofree bool *is_held = find_held(walk);
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t node = 0; node < graph->nodes; node++) {
			if (!is_left(walk, node) || (!pass && is_held[node]))
				continue;
			const uint32_t edge = graph->firsts[graph->vertices]++;
			graph->targets[edge] = node;
			follow(walk, (struct edge){graph->vertices - 1, edge, 0});
			follow_suspects(walk);
		}
	}
}

static void visit_all(struct walk *walk)
{
	/* An earlier walk may have given edges to the unknown root, which is the last vertex. */
	walk->graph->firsts[walk->graph->vertices] = walk->graph->firsts[walk->graph->vertices - 1];
	for (enum root_kind kind = ROOT_GLOBAL; kind < ROOT_KINDS; kind++) {
		search_from_roots(walk, kind);
		if (kind == ROOT_STACK)
			follow_stacks(walk);
		spread(walk);
		if (kind >= ROOT_STACK)
			follow_suspects(walk);
	}
	adopt_the_rest(walk);
}

static struct walk walk_start(struct transitions *transitions)
{
	struct heap_graph *graph = transitions->graph;
	return (struct walk){.graph = graph,
	                     .transitions = transitions,
	                     .arrival_of = large_array_new(graph->vertices, sizeof(uint32_t)),
	                     .queue = large_array_new(graph->vertices, sizeof(uint32_t)),
	                     .laps = large_array_new(graph->vertices, sizeof(laps_t)),
	                     .suspects = g_array_new(FALSE, FALSE, sizeof(struct edge))};
}

/* Frees the walk, but for its result. */
static struct walked walk_finish(struct walk *walk)
{
	large_array_free(walk->queue);
	large_array_free(walk->laps);
	g_array_unref(walk->suspects);
	return (struct walked){walk->arrival_of, transitions_finish(walk->transitions)};
}

struct walked walk_graph(struct steps *steps, struct heap_graph *graph,
                         const struct walk_input *input)
{
	struct site_table *sites = site_table_new(graph, input);
	g_autofree bool *landmarks = landmarks_choose(graph, input->snapshot);
	struct walk walk;
	for (int walks = 1;; walks++) {
		walk = walk_start(transitions_new(steps, graph, input, sites, landmarks));
		visit_all(&walk);
		if (input->needs_no_paths || walks == MOST_WALKS ||
		    !transitions_unfold_loops(walk.transitions))
			break;
		struct walked discarded = walk_finish(&walk);
		walked_clear(&discarded);
	}
	transitions_book(walk.transitions);
	site_table_free(sites);
	return walk_finish(&walk);
}

void walked_clear(struct walked *walked)
{
	large_array_free(walked->arrival_of);
	g_array_unref(walked->arrivals);
}
