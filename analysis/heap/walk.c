#include "walk.h"

#include "landmarks.h"
#include "large_array.h"
#include "lazy_regex.h"
#include "loops.h"
#include "names/lookup.h"
#include "stack_words.h"

enum {
	CACHE_SIZE = 1 << 12,
	FEW_ELEMENTS = 4, /* a shorter "array" may really be a larger record */
	TRIFLE = 256,     /* bytes */
	MOST_WALKS = 4,   /* each further walk follows the unfolding of some loops */
};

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

struct edge {
	uint32_t source, index;
	laps_t laps; /* of the source */
};

struct walk {
	struct steps *steps;
	struct heap_graph *graph;
	const struct walk_input *input;
	struct model *model;
	struct site_table *sites;
	const bool *landmarks;
	GPtrArray *states;
	GHashTable *known_states, *transitions;
	GPtrArray *all_transitions; /* in the order in which they were found */
	GArray *arrivals;
	GHashTable *known_arrivals; /* maps a copy of each arrival to its index */
	struct transition *cache[CACHE_SIZE];
	uint32_t *arrival_of, *queue;
	laps_t *laps; /* of each vertex in the queue */
	uint32_t queued, visited;
	GArray *suspects; /* edges that are followed last */
};

static guint state_hash(const void *data)
{
	const struct state *state = data;
	return g_direct_hash(state->step) * 31 + g_direct_hash(state->view.shape);
}

static gboolean state_equal(const void *left, const void *right)
{
	const struct state *a = left, *b = right;
	return a->step == b->step && a->view.shape == b->view.shape &&
	       a->view.is_array == b->view.is_array && a->view.is_guess == b->view.is_guess;
}

static guint arrival_hash(const void *data)
{
	const struct arrival *arrival = data;
	return (arrival->state * 31 + g_direct_hash(arrival->from)) * 31 +
	       g_direct_hash(arrival->field);
}

static gboolean arrival_equal(const void *left, const void *right)
{
	const struct arrival *a = left, *b = right;
	return a->state == b->state && a->from == b->from && a->field == b->field;
}

static guint transition_hash(const void *data)
{
	const struct transition *transition = data;
	return (guint)((transition->offset + ((uint64_t)transition->from << 40) +
	                ((uint64_t)transition->site << 20) + transition->is_interior) *
	                       0x9e3779b97f4a7c15 >>
	               40);
}

static gboolean transition_equal(const void *left, const void *right)
{
	const struct transition *a = left, *b = right;
	return a->offset == b->offset && a->from == b->from && a->site == b->site &&
	       a->is_interior == b->is_interior && a->container == b->container;
}

static const struct state *state_at(const struct walk *walk, uint32_t number)
{
	return walk->states->pdata[number];
}

static uint32_t state_for(struct walk *walk, struct step *step, struct view view)
{
	struct state wanted = {step, view, walk->states->len};
	struct state *state = g_hash_table_lookup(walk->known_states, &wanted);
	if (!state) {
		g_ptr_array_add(walk->states, state = g_memdup2(&wanted, sizeof wanted));
		g_hash_table_add(walk->known_states, state);
	}
	return state->number;
}

static uint32_t state_of(const struct walk *walk, uint32_t vertex)
{
	return g_array_index(walk->arrivals, struct arrival, walk->arrival_of[vertex]).state;
}

/* Returns the index of an arrival, whose state need not be set. */
static uint32_t arrival_for(struct walk *walk, struct arrival wanted)
{
	wanted.state = state_for(walk, wanted.step, wanted.view);
	const uint32_t known = GPOINTER_TO_UINT(g_hash_table_lookup(walk->known_arrivals, &wanted));
	if (known)
		return known;
	g_hash_table_insert(walk->known_arrivals, g_memdup2(&wanted, sizeof wanted),
	                    GUINT_TO_POINTER(walk->arrivals->len));
	return g_array_append_val(walk->arrivals, wanted)->len - 1;
}

static struct cause cause_of(const struct state *from, const char *field)
{
	return (struct cause){from->step->name, field, !from->step->parent,
	                      shape_is_pointer_free(from->view.shape)};
}

/*
 * Returns the step that a transition leads to. libgc's own objects, which lie between its roots and
 * the program's objects, do not get a step.
 */
static struct step *step_after(struct walk *walk, const struct transition *transition,
                               const struct site_facts *facts, const struct shape *declared)
{
	const struct state *from = state_at(walk, transition->from);
	const char *type = declared && declared->name && !facts->has_type
	                           ? model_text(walk->model, declared->name)
	                           : NULL;
	if (!transition->site && !from->step->parent && from->step->root_kind == ROOT_COLLECTOR)
		return from->step;
	const bool is_renamed = type && walk->input->type &&
	                        !name_stands_for(walk->model, walk->input->type, facts->name);
	return steps_follow(
	        walk->steps, from->step,
	        (struct step){.name = is_renamed ? type : facts->name,
	                      .declared = is_renamed ? NULL : type,
	                      .is_rare = facts->is_rare,
	                      .landmark = landmarks_have(walk->landmarks, transition->offset)
	                                          ? transition->field
	                                          : NULL,
	                      .container = transition->container,
	                      .cause = transition->is_suspect ? cause_of(from, transition->field)
	                                                      : (struct cause){0}});
}

/*
 * An array of bytes may be an arena for other objects. The rewriter's tables do not give a number's
 * size, so there only the name of the object's own type can rule that out.
 */
static bool may_be_bytes(const struct shape *shape, const struct site_facts *facts)
{
	static struct lazy_regex bytes = LAZY_REGEX("(?i)char|byte|[iu](nt)?8");
	if (!shape || shape->kind != SHAPE_NUMBER || shape->size)
		return shape && shape->kind == SHAPE_NUMBER && shape->size == 1;
	return shape != facts->typed.shape || lazy_regex_match(&bytes, facts->name, NULL);
}

static void choose_views(struct walk *walk, struct transition *transition, struct typed typed,
                         const struct site_facts *facts)
{
	const uint64_t stride = typed.shape ? shape_stride(typed.shape) : 0;
	struct arrival arrival = {transition->step, state_at(walk, transition->from)->step,
	                          transition->field, typed_view(typed), 0};
	arrival.view.is_guess = may_be_bytes(typed.shape, facts);
	transition->one = arrival_for(walk, arrival);
	if (stride && typed.extent == EXTENT_UNKNOWN) {
		arrival.view = (struct view){typed.shape, true,
		                             typed.shape->fields || arrival.view.is_guess};
		transition->many = arrival_for(walk, arrival);
		transition->stride = stride;
	}
}

static void work_out(struct walk *walk, struct transition *transition)
{
	const struct site_facts *facts = site_table_find(walk->sites, transition->site);
	const struct state *from = state_at(walk, transition->from);
	const struct word word =
	        heap_graph_word(walk->graph, from->view, transition->offset, facts->typed.shape);
	struct shape *declared = transition->is_interior ? NULL : word.target;
	transition->is_suspect = word.kind == WORD_NUMBER && !transition->container;
	transition->is_followed_last =
	        transition->is_suspect || word.is_data || transition->container;
	transition->is_checked = word.kind != WORD_UNKNOWN;
	transition->field = word.name ? model_text(walk->model, word.name) : NULL;
	transition->step = step_after(walk, transition, facts, declared);
	transition->rule = loops_rule(from->step, transition->step);
	if (facts->typed.shape || !declared || (facts->has_type && declared->kind == SHAPE_NUMBER))
		choose_views(walk, transition, facts->typed, facts);
	else
		choose_views(
		        walk, transition,
		        (struct typed){declared, declared->fields ? EXTENT_UNKNOWN : EXTENT_MANY},
		        facts);
	g_free(word.name);
}

static struct transition *transition_of(struct walk *walk, uint32_t from, uint32_t edge)
{
	const struct heap_graph *graph = walk->graph;
	struct transition wanted = {
	        .offset = heap_graph_offset(graph, edge, state_at(walk, from)->view),
	        .from = from,
	        .site = graph->sites[graph->targets[edge]] / 2,
	        .is_interior = graph->words[edge] % 2,
	        .container = graph->containers ? graph->containers[edge] : 0};
	struct transition **cached = &walk->cache[transition_hash(&wanted) % CACHE_SIZE];
	if (G_LIKELY(*cached && transition_equal(*cached, &wanted)))
		return *cached;
	if (!(*cached = g_hash_table_lookup(walk->transitions, &wanted))) {
		g_hash_table_add(walk->transitions, *cached = g_memdup2(&wanted, sizeof wanted));
		g_ptr_array_add(walk->all_transitions, *cached);
		work_out(walk, *cached);
	}
	return *cached;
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
			struct transition *transition = transition_of(walk, state, edge);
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
		take(walk, transition_of(walk, state_of(walk, edge.source), edge.index), target,
		     edge.laps);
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
	struct owners *owners = walk->input->owners;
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
		walk->arrival_of[graph->nodes + *number] =
		        arrival_for(walk, (struct arrival){steps_root(walk->steps, root),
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
	g_autoptr(GArray) words = stack_words_in_order(walk->graph, walk->sites, is_held);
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

static void book_transition(const struct walk *walk, const struct transition *transition)
{
	const struct step *from = state_at(walk, transition->from)->step;
	struct step *step = transition->step;
	if (!transition->taken)
		return;
	step->objects += transition->objects;
	step->bytes += transition->bytes;
	step->direct += step->parent == from ? transition->taken : 0;
	step->interior += transition->is_interior ? transition->taken : 0;
	step->unchecked += transition->is_checked ? 0 : transition->taken;
	if (step->parent == from && transition->field) {
		step_count_field(&step->fields, transition->field, transition->taken);
	} else if (step->parent != from) {
		g_autofree char *name = g_strconcat(
		        from->name, transition->field && *transition->field != '[' ? "." : "",
		        transition->field, NULL);
		step_count_field(&step->repeats, model_text(walk->model, name), transition->taken);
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

static bool unfold_loops(const struct walk *walk)
{
	struct loops *loops = loops_new();
	FOR_EACH (const struct transition, transition, walk->all_transitions)
		loops_count(loops, state_at(walk, transition->from)->step, transition->step,
		            transition->taken, transition->again);
	return loops_unfold(loops, walk->steps);
}

static struct walk *walk_new(struct steps *steps, struct heap_graph *graph,
                             const struct walk_input *input, struct site_table *sites)
{
	struct walk *walk = g_new0(struct walk, 1);
	*walk = (struct walk){
	        .steps = steps,
	        .graph = graph,
	        .input = input,
	        .model = input->process->model,
	        .sites = sites,
	        .states = g_ptr_array_new_with_free_func(g_free),
	        .known_states = g_hash_table_new(state_hash, state_equal),
	        .transitions = g_hash_table_new(transition_hash, transition_equal),
	        .all_transitions = g_ptr_array_new_with_free_func(g_free),
	        .arrivals = g_array_new(FALSE, TRUE, sizeof(struct arrival)),
	        .known_arrivals = g_hash_table_new_full(arrival_hash, arrival_equal, g_free, NULL),
	        .arrival_of = large_array_new(graph->vertices, sizeof(uint32_t)),
	        .queue = large_array_new(graph->vertices, sizeof(uint32_t)),
	        .laps = large_array_new(graph->vertices, sizeof(laps_t)),
	        .suspects = g_array_new(FALSE, FALSE, sizeof(struct edge))};
	g_ptr_array_add(walk->states, g_new0(struct state, 1));
	g_array_set_size(walk->arrivals, 1);
	return walk;
}

/* Frees the walk, but for its result. */
static struct walked walk_finish(struct walk *walk)
{
	const struct walked walked = {walk->arrival_of, walk->arrivals};
	g_hash_table_unref(walk->known_states);
	g_ptr_array_unref(walk->states);
	g_hash_table_unref(walk->transitions);
	g_ptr_array_unref(walk->all_transitions);
	g_hash_table_unref(walk->known_arrivals);
	large_array_free(walk->queue);
	large_array_free(walk->laps);
	g_array_unref(walk->suspects);
	g_free(walk);
	return walked;
}

struct walked walk_graph(struct steps *steps, struct heap_graph *graph,
                         const struct walk_input *input)
{
	struct site_table *sites = site_table_new(graph, input);
	g_autofree bool *landmarks = landmarks_choose(graph, input->snapshot);
	struct walk *walk;
	for (int walks = 1;; walks++) {
		walk = walk_new(steps, graph, input, sites);
		walk->landmarks = landmarks;
		visit_all(walk);
		if (input->needs_no_paths || walks == MOST_WALKS || !unfold_loops(walk))
			break;
		struct walked discarded = walk_finish(walk);
		walked_clear(&discarded);
	}
	FOR_EACH (const struct transition, transition, walk->all_transitions)
		book_transition(walk, transition);
	site_table_free(sites);
	return walk_finish(walk);
}

void walked_clear(struct walked *walked)
{
	large_array_free(walked->arrival_of);
	g_array_unref(walked->arrivals);
}
