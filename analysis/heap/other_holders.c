#include "other_holders.h"

#include "large_array.h"
#include "names/lookup.h"

enum { CACHE_BITS = 12 };

static const struct step *root_of(const struct step *step)
{
	while (step->parent)
		step = step->parent;
	return step;
}

/* An object that only the root of its path reaches has the same set as that root. */
static void find_sharings(const struct heap_graph *graph, const struct walked *walked,
                          struct owners *owners)
{
	struct pair_counts *counts = pair_counts_new();
	g_autoptr(GHashTable) sets = g_hash_table_new(NULL, NULL);
	g_autofree uint32_t *own_sets = g_new0(uint32_t, walked->arrivals->len);
	for (uint32_t root = graph->nodes; root < graph->vertices; root++)
		g_hash_table_insert(sets, walked_arrival(walked, root)->step,
		                    GUINT_TO_POINTER(owners->reached_by[root]));
	for (uint32_t node = 0; node < graph->nodes; node++) {
		const uint32_t arrival = walked->arrival_of[node];
		if (!heap_graph_counts(graph, node) ||
		    owners->reached_by[node] == own_sets[arrival])
			continue;
		if (!own_sets[arrival])
			own_sets[arrival] = GPOINTER_TO_UINT(g_hash_table_lookup(
			        sets, root_of(walked_arrival(walked, node)->step)));
		if (owners->reached_by[node] != own_sets[arrival])
			pair_counts_add(counts, arrival, owners->reached_by[node],
			                heap_graph_weight(graph, node));
	}
	FOR_EACH (const struct pair_count, count, counts->all) {
		struct step *step =
		        g_array_index(walked->arrivals, struct arrival, count->first).step;
		if (!step->sharings)
			step->sharings = g_array_new(FALSE, FALSE, sizeof(struct sharing));
		g_array_append_vals(
		        step->sharings,
		        &(struct sharing){owners, count->second, count->objects, count->bytes}, 1);
	}
	pair_counts_free(counts);
}

struct search {
	const struct heap_graph *graph;
	const struct walked *walked;
	struct model *model;
	GHashTable *wanted; /* maps a step to its index in `steps`, plus one */
	GPtrArray *steps;
	GHashTable *numbers; /* maps the name of a referrer to its index in `referrers`, plus one */
	GArray *referrers;
	GHashTable *words; /* a set of struct known_word */
	struct known_word {
		uint64_t offset;
		uint32_t state;
		const char *field;
		uint32_t referrer;
	} * cache[1 << CACHE_BITS];
};

static guint word_hash(const void *data)
{
	const struct known_word *word = data;
	return pair_hash((uint32_t)word->offset, word->state);
}

static gboolean word_equal(const void *left, const void *right)
{
	const struct known_word *a = left, *b = right;
	return a->offset == b->offset && a->state == b->state;
}

static uint32_t referrer_number(struct search *search, const struct step *step, const char *field)
{
	const struct step *root = root_of(step);
	g_autofree char *text =
	        g_strconcat(step == root ? "" : root->name,
	                    step == root           ? ""
	                    : step->parent == root ? " -> "
	                                           : " -> ... -> ",
	                    step->name, field && *field != '[' ? "." : "", field, NULL);
	const char *name = model_text(search->model, text);
	if (!g_hash_table_contains(search->numbers, name)) {
		g_array_append_vals(search->referrers,
		                    &(struct referrer){name, root, step == root, 0}, 1);
		g_hash_table_insert(search->numbers, (void *)name,
		                    GUINT_TO_POINTER(search->referrers->len));
	}
	return GPOINTER_TO_UINT(g_hash_table_lookup(search->numbers, name)) - 1;
}

static const struct known_word *word_of(struct search *search, const struct arrival *source,
                                        uint32_t edge)
{
	struct known_word wanted = {heap_graph_offset(search->graph, edge, source->view),
	                            source->state, NULL, 0};
	struct known_word **known = &search->cache[word_hash(&wanted) >> (32 - CACHE_BITS)];
	if ((*known && word_equal(*known, &wanted)) ||
	    (*known = g_hash_table_lookup(search->words, &wanted)))
		return *known;
	g_autofree char *field =
	        heap_graph_word(search->graph, source->view, wanted.offset, NULL).name;
	wanted.field = field ? model_text(search->model, field) : NULL;
	wanted.referrer = referrer_number(search, source->step, wanted.field);
	g_hash_table_add(search->words, *known = g_memdup2(&wanted, sizeof wanted));
	return *known;
}

/*
 * A union's word is named after all its members here, but after the likeliest member on a path. So
 * a word of the path's own step counts only if it surely is another field.
 */
static bool is_on_path(const struct arrival *source, const char *field,
                       const struct arrival *target)
{
	const struct step *step = target->step;
	if (source->step != target->from && source->step != step->parent)
		return false;
	return !field || field == target->field || strchr(field, '|') ||
	       (step->fields && g_hash_table_contains(step->fields, field));
}

/* A pointer from further down the same path goes when its target goes, so it holds nothing. */
static void count_pointers(struct search *search, const uint32_t *numbers,
                           struct pair_counts *counts)
{
	const struct heap_graph *graph = search->graph;
	const struct walked *walked = search->walked;
	const uint32_t edges = graph->firsts[graph->vertices - 1]; /* without the unknown root's */
	for (uint32_t vertex = 0, edge = 0; edge < edges; edge++) {
		if (edges - edge > AHEAD)
			__builtin_prefetch(&walked->arrival_of[graph->targets[edge + AHEAD]]);
		const uint32_t number = numbers[walked->arrival_of[graph->targets[edge]]];
		if (!number)
			continue;
		while (edge >= graph->firsts[vertex + 1])
			vertex++;
		const struct arrival *source = walked_arrival(walked, vertex),
		                     *target = walked_arrival(walked, graph->targets[edge]);
		if (!source->step || step_is_within(source->step, target->step))
			continue;
		const struct known_word *word = word_of(search, source, edge);
		if (!is_on_path(source, word->field, target))
			pair_counts_add(counts, number - 1, word->referrer, (struct weight){1, 0});
	}
}

/* Returns a new array with each arrival's value in `search->wanted`. */
static uint32_t *want_steps(struct search *search, const char *type)
{
	const GArray *arrivals = search->walked->arrivals;
	uint32_t *numbers = g_new(uint32_t, arrivals->len);
	FOR_EACH_ITEM (const struct arrival, arrival, arrivals) {
		if (!arrival->step || !name_stands_for(search->model, type, arrival->step->name))
			continue;
		for (struct step *step = arrival->step;
		     step->parent && !g_hash_table_contains(search->wanted, step);
		     step = step->parent) {
			g_ptr_array_add(search->steps, step);
			g_hash_table_insert(search->wanted, step,
			                    GUINT_TO_POINTER(search->steps->len));
		}
	}
	for (unsigned i = 0; i < arrivals->len; i++)
		numbers[i] = GPOINTER_TO_UINT(g_hash_table_lookup(
		        search->wanted, g_array_index(arrivals, struct arrival, i).step));
	return numbers;
}

static void find_referrers(const struct heap_graph *graph, const struct walked *walked,
                           const struct walk_input *input)
{
	g_autoptr(GHashTable) wanted = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) steps = g_ptr_array_new();
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) referrers = g_array_new(FALSE, FALSE, sizeof(struct referrer));
	g_autoptr(GHashTable) words = g_hash_table_new_full(word_hash, word_equal, g_free, NULL);
	struct search search = {graph, walked,    input->process->model, wanted, steps,
	                        known, referrers, .words = words};
	g_autofree uint32_t *numbers = want_steps(&search, input->type);
	struct pair_counts *counts = pair_counts_new();
	count_pointers(&search, numbers, counts);
	FOR_EACH (const struct pair_count, count, counts->all) {
		struct step *step = steps->pdata[count->first];
		struct referrer referrer = g_array_index(referrers, struct referrer, count->second);
		referrer.pointers = count->objects;
		if (!step->referrers)
			step->referrers = g_array_new(FALSE, FALSE, sizeof referrer);
		g_array_append_val(step->referrers, referrer);
	}
	pair_counts_free(counts);
}

void other_holders_find(const struct heap_graph *graph, const struct walked *walked,
                        const struct walk_input *input)
{
	find_sharings(graph, walked, input->owners);
	if (input->type)
		find_referrers(graph, walked, input);
}

struct other_root {
	struct amount amount;
	uint64_t retained;
};

static int most_reached_first(const void *left, const void *right)
{
	const struct other_root *a = left, *b = right;
	if (a->amount.bytes != b->amount.bytes)
		return a->amount.bytes > b->amount.bytes ? -1 : 1;
	if (a->retained != b->retained)
		return a->retained > b->retained ? -1 : 1;
	return strcmp(a->amount.name, b->amount.name);
}

static void add_other_roots(GArray *all, GHashTable *numbers, const struct sharing *sharing)
{
	g_autoptr(GArray) roots = owners_passers_by(sharing->owners, sharing->set, true);
	FOR_EACH_ITEM (const uint32_t, root, roots) {
		const char *name = g_array_index(sharing->owners->roots, struct root, *root).name;
		unsigned number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name));
		if (!number) {
			const struct other_root fresh = {{name, 0, 0},
			                                 sharing->owners->retained[*root]};
			number = g_array_append_val(all, fresh)->len;
			g_hash_table_insert(numbers, (void *)name, GUINT_TO_POINTER(number));
		}
		struct amount *sum = &g_array_index(all, struct other_root, number - 1).amount;
		sum->objects += sharing->objects;
		sum->bytes += sharing->bytes;
	}
}

GArray *other_roots(const struct step *step)
{
	GArray *amounts = g_array_new(FALSE, FALSE, sizeof(struct amount));
	if (!step->sharings)
		return amounts;
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct other_root));
	g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (const struct sharing, sharing, step->sharings)
		add_other_roots(all, numbers, sharing);
	g_array_sort(all, most_reached_first);
	const char *own = root_of(step)->name;
	FOR_EACH_ITEM (const struct other_root, other, all)
		if (other->amount.name != own)
			g_array_append_val(amounts, other->amount);
	return amounts;
}

static int most_pointers_first(const void *left, const void *right)
{
	const struct referrer *a = left, *b = right;
	return a->pointers == b->pointers  ? strcmp(a->name, b->name)
	       : a->pointers > b->pointers ? -1
	                                   : 1;
}

GArray *other_referrers(const struct step *last)
{
	GArray *all = g_array_new(FALSE, FALSE, sizeof(struct referrer));
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	for (const struct step *step = last; step; step = step->parent) {
		if (!step->referrers)
			continue;
		FOR_EACH_ITEM (const struct referrer, referrer, step->referrers)
			if ((step == last || referrer->pointers >= step->objects) &&
			    g_hash_table_add(seen, (void *)referrer->name))
				g_array_append_val(all, *referrer);
	}
	g_array_sort(all, most_pointers_first);
	return all;
}
