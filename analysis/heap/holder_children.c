/*
 * Gives each object to a branch of the holders' tree, by going down the dominator tree.
 *
 * A recursive structure is folded as the paths of `gclife why` fold it. That can move an object up
 * from any depth, so the branches below the chosen depth are built too, though they are not shown.
 */
#include "holder_branches.h"
#include "large_array.h"

/* In a tangled heap nearly every object could be a branch of its own. */
enum { MOST_CHILDREN = 100000 };

enum { CACHE_BITS = 12 };

/*
 * An object's place is the number of its branch times two, plus one if it is only a loose object
 * there. With a wanted type or field, an object is NOWHERE unless a wanted object retains it.
 */
#define NOWHERE UINT32_MAX

struct placing {
	struct holder_tree *tree;
	const struct walked *walked;
	enum name_fit fit; /* of the wanted objects, or FIT_NONE if roots are at the top */
	struct placed {
		uint32_t above, arrival, place;
		bool is_direct, is_known;
	} cache[1 << CACHE_BITS];
};

static enum name_fit arrival_fit(const char *wanted, const struct arrival *arrival)
{
	if (!arrival->step || !arrival->step->parent)
		return FIT_NONE;
	const enum name_fit of_type = name_fit(wanted, arrival->step->name),
	                    of_field = field_fit(wanted, arrival->field);
	return MAX(of_type, of_field);
}

static uint32_t place_wanted(struct placing *placing, const struct arrival *arrival)
{
	const char *wanted = placing->tree->wanted;
	if (arrival_fit(wanted, arrival) != placing->fit)
		return NOWHERE;
	const char *field = field_fit(wanted, arrival->field) ? arrival->field : NULL;
	return 2 * branch_find(placing->tree, (struct branch){.holder = {arrival->step->name,
	                                                                 holder_kind_object, field},
	                                                      .is_wanted = true,
	                                                      .step = arrival->step})
	                   ->number;
}

/* Returns the branch above that an object of this step leads back to, or null. */
static struct branch *close_loop(struct branch *parent, const struct step *step)
{
	if (parent->holder.kind == holder_kind_object && parent->holder.name == step->name)
		return parent;
	struct branch *start = parent;
	while (start && start->step != step)
		start = start->parent;
	for (; start && parent != start; parent = parent->parent)
		parent->holder.is_recursive = true;
	return start;
}

static uint32_t place_below(struct holder_tree *tree, struct branch wanted)
{
	const struct branch *known = g_hash_table_lookup(tree->known, &wanted);
	const bool is_shown = wanted.parent->depth < tree->depth;
	unsigned *count = is_shown ? &tree->shown_children : &tree->hidden_children;
	if (known)
		return 2 * known->number;
	if (*count < MOST_CHILDREN && wanted.parent->depth < HOLDERS_MOST_DEPTH) {
		++*count;
		return 2 * branch_find(tree, wanted)->number;
	}
	const struct branch rest = {
	        .holder = {model_text(tree->model, "(other types)"), holder_kind_object, NULL},
	        .parent = wanted.parent};
	return 2 * (is_shown ? branch_find(tree, rest) : wanted.parent)->number + 1;
}

/* `above` is the place of the object's dominator. `is_direct` says that the field is the
 * dominator's. */
static uint32_t find_place(struct placing *placing, uint32_t above, const struct arrival *arrival,
                           bool is_direct)
{
	const struct step *step = arrival->step;
	if (above == NOWHERE)
		return place_wanted(placing, arrival);
	if (above % 2 || !step || !step->parent)
		return above;
	struct branch *parent = placing->tree->branches->pdata[above / 2];
	const struct branch *start = close_loop(parent, step);
	if (start)
		return 2 * start->number;
	const struct holder child = {
	        step->name, holder_kind_object, is_direct ? arrival->field : NULL,
	        .is_spare = is_direct && step->container && step->parent == arrival->from};
	return place_below(placing->tree, (struct branch){child, parent, .step = step});
}

static inline uint32_t place_of(struct placing *placing, uint32_t above, uint32_t vertex,
                                const struct step *dominator)
{
	const struct arrival *arrival = walked_arrival(placing->walked, vertex);
	const uint32_t number = placing->walked->arrival_of[vertex];
	const bool is_direct = arrival->from == dominator;
	struct placed *placed =
	        &placing->cache[pair_hash(above, number * 2 + is_direct) >> (32 - CACHE_BITS)];
	if (G_UNLIKELY(!placed->is_known || placed->above != above || placed->arrival != number ||
	               placed->is_direct != is_direct))
		*placed = (struct placed){above, number,
		                          find_place(placing, above, arrival, is_direct), is_direct,
		                          true};
	return placed->place;
}

static void count_in_place(struct holder_tree *tree, uint32_t place, struct weight weight)
{
	struct branch *branch = tree->branches->pdata[place / 2];
	if (place % 2) {
		branch->loose_objects += weight.objects;
		branch->loose_bytes += weight.bytes;
	} else {
		branch->holder.own_objects += weight.objects;
		branch->holder.own_bytes += weight.bytes;
	}
}

static enum name_fit fit_of_objects(const struct holder_tree *tree, const struct walked *walked)
{
	enum name_fit best = FIT_NONE;
	FOR_EACH_ITEM (const struct arrival, arrival, walked->arrivals)
		best = MAX(best, arrival_fit(tree->wanted, arrival));
	return best > tree->root_fit ? best : FIT_NONE;
}

void holder_tree_add_children(struct holder_tree *tree, const struct heap_graph *graph,
                              struct owners *owners, const struct walked *walked,
                              struct dominators *dominators)
{
	g_autofree struct placing *placing = g_new0(struct placing, 1);
	const uint32_t *vertices = dominators->vertex, *arrival_of = walked->arrival_of;
	uint32_t *places = dominators->nearest;
	*placing = (struct placing){tree, walked, .fit = fit_of_objects(tree, walked)};
	if (placing->fit)
		FOR_EACH (struct branch, branch, tree->branches)
			branch->is_wanted &= branch->holder.kind == holder_kind_object;
	for (uint32_t rank = 1; rank < dominators->count; rank++) {
		if (dominators->count - rank > AHEAD) {
			__builtin_prefetch(&arrival_of[vertices[rank + AHEAD]]);
			__builtin_prefetch(&graph->sites[vertices[rank + AHEAD]]);
			__builtin_prefetch(&graph->sizes[vertices[rank + AHEAD]]);
		}
		const uint32_t vertex = vertices[rank], nearest = dominators->nearest[rank];
		const uint32_t above =
		        nearest        ? places[nearest]
		        : placing->fit ? NOWHERE
		                       : 2 * branch_at_top(tree, owners, owners->reached_by[vertex])
		                                         ->number;
		const struct step *dominator =
		        nearest ? walked_arrival(walked, vertices[nearest])->step : NULL;
		places[rank] =
		        vertex < graph->nodes ? place_of(placing, above, vertex, dominator) : above;
		if (places[rank] != NOWHERE && heap_graph_counts(graph, vertex))
			count_in_place(tree, places[rank], heap_graph_weight(graph, vertex));
	}
}
