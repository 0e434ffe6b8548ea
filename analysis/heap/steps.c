#include "steps.h"

enum { MOST_DEEP_STEPS = 10000, MOST_DEPTH = 40 };

static void step_free(void *data)
{
	struct step *step = data;
	g_clear_pointer(&step->fields, g_hash_table_unref);
	g_clear_pointer(&step->repeats, g_hash_table_unref);
	g_clear_pointer(&step->sharings, g_array_unref);
	g_clear_pointer(&step->referrers, g_array_unref);
	g_clear_pointer(&step->examples, g_array_unref);
	g_free(step);
}

static guint step_hash(const void *data)
{
	const struct step *step = data;
	return (g_direct_hash(step->parent) * 31 + g_direct_hash(step->name)) * 31 +
	       g_direct_hash(step->cause.field) + g_direct_hash(step->landmark);
}

static gboolean step_equal(const void *left, const void *right)
{
	const struct step *a = left, *b = right;
	return a->parent == b->parent && a->name == b->name && a->declared == b->declared &&
	       a->cause.holder == b->cause.holder && a->cause.field == b->cause.field &&
	       a->container == b->container && a->landmark == b->landmark;
}

struct steps steps_new(void)
{
	return (struct steps){g_ptr_array_new_with_free_func(step_free),
	                      g_hash_table_new(step_hash, step_equal), 0};
}

void steps_clear(struct steps *steps)
{
	g_hash_table_unref(steps->known);
	g_ptr_array_unref(steps->all);
}

static struct step *intern(struct steps *steps, const struct step *wanted)
{
	struct step *step = g_hash_table_lookup(steps->known, wanted);
	if (!step) {
		step = g_memdup2(wanted, sizeof *wanted);
		g_ptr_array_add(steps->all, step);
		g_hash_table_add(steps->known, step);
	}
	return step;
}

struct step *steps_root(struct steps *steps, const struct root *root)
{
	return intern(steps, &(struct step){.name = root->name, .root_kind = root->kind});
}

static struct step step_below(struct step *parent, const char *name, struct cause cause)
{
	return (struct step){.parent = parent,
	                     .name = name,
	                     .depth = parent->depth + 1,
	                     .cause = cause,
	                     .root_kind = parent->root_kind,
	                     .is_suspect = parent->is_suspect || cause.holder};
}

/*
 * Returns the gap that follows the path's first step. The gap inherits the cause of any step that
 * it replaces.
 */
static struct step *gap_for(struct steps *steps, struct step *last)
{
	struct cause cause = {0};
	for (; last->depth > 1; last = last->parent)
		cause = last->cause.holder ? last->cause : cause;
	struct step gap = step_below(last, "...", cause);
	gap.is_gap = true;
	return intern(steps, &gap);
}

struct step *steps_follow(struct steps *steps, struct step *from, struct step to)
{
	struct step *parent = from;
	struct cause cause = to.cause;
	struct cause earlier = {0};
	if (from->is_suspect)
		cause = earlier;
	struct step wanted = step_below(from, to.name, cause);
	wanted.declared = to.declared;
	wanted.container = to.container;
	wanted.landmark = to.landmark;
	struct step *known = g_hash_table_lookup(steps->known, &wanted);
	if (known && known->is_unfolded)
		return known;
	/* When a loop is removed, a cause found inside the loop is kept. */
	for (struct step *at = from; at->parent && parent == from && !to.container;
	     at = at->parent) {
		if (!to.landmark && (at->landmark || (at->is_rare && !to.is_rare)))
			break;
		earlier = at->cause.holder ? at->cause : earlier;
		if (at->name == to.name && at->declared == to.declared &&
		    at->landmark == to.landmark) {
			parent = at->parent;
			to.container = at->container;
			cause = earlier.holder ? earlier : cause;
		}
		if ((at->is_unfolded && at->landmark == to.landmark) || at->container)
			break;
	}
	wanted = step_below(parent, to.name, cause);
	wanted.declared = to.declared;
	wanted.is_rare = to.is_rare;
	wanted.container = to.container;
	wanted.landmark = to.landmark;
	if (parent->depth < 2 || g_hash_table_contains(steps->known, &wanted))
		return intern(steps, &wanted);
	if (steps->deep < MOST_DEEP_STEPS && parent->depth < MOST_DEPTH)
		steps->deep++;
	else
		wanted.parent = gap_for(steps, parent);
	return intern(steps, &wanted);
}

bool steps_unfold(struct steps *steps, struct step *from, const struct step *to)
{
	struct step wanted = step_below(from, to->name, (struct cause){0});
	wanted.declared = to->declared;
	wanted.is_rare = to->is_rare;
	wanted.landmark = to->landmark;
	wanted.is_unfolded = true;
	if (g_hash_table_contains(steps->known, &wanted))
		return false;
	/* The paths below the new step need room, even if the earlier ones have reached the limit.
	 */
	steps->deep = MIN(steps->deep, MOST_DEEP_STEPS * 3 / 4);
	intern(steps, &wanted);
	return true;
}

void step_count_field(GHashTable **counts, const char *name, uint64_t objects)
{
	if (!*counts)
		*counts = g_hash_table_new(NULL, NULL);
	objects += GPOINTER_TO_SIZE(g_hash_table_lookup(*counts, name));
	g_hash_table_insert(*counts, (void *)name, GSIZE_TO_POINTER(objects));
}

static int most_first(const void *left, const void *right, void *counts)
{
	const char *a = *(char *const *)left, *b = *(char *const *)right;
	const size_t of_a = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, a)),
	             of_b = GPOINTER_TO_SIZE(g_hash_table_lookup(counts, b));
	return of_a == of_b ? strcmp(a, b) : of_a > of_b ? -1 : 1;
}

static void add_name(void *name, G_GNUC_UNUSED void *count, void *names)
{
	g_ptr_array_add(names, name);
}

GPtrArray *step_fields(GHashTable *counts)
{
	GPtrArray *names = g_ptr_array_new();
	if (counts)
		g_hash_table_foreach(counts, add_name, names);
	g_ptr_array_sort_with_data(names, most_first, counts);
	return names;
}
