#include "stack_classes.h"

#include "names.h"

struct stack_classes {
	struct symbols *symbols;
	struct arena arena;
	GHashTable *all; /* a set of struct class */
};

/* A class keeps no labels, since they would take far more memory than the tree of stacks. */
struct class
{
	struct symbols *symbols;
	const struct site *site; /* the first */
	unsigned hash, number;
};

static const char *label_at(const GArray *frames, unsigned index)
{
	return g_array_index(frames, struct named_frame, index).label;
}

static guint class_hash(const void *class)
{
	return ((const struct class *)class)->hash;
}

/* Labels come from model_text(), so their addresses tell them apart. */
static gboolean class_equal(const void *left, const void *right)
{
	const struct class *one = left, *other = right;
	const struct site *a = one->site, *b = other->site;
	if (a->stack.truncated != b->stack.truncated || !a->stack.node != !b->stack.node)
		return false;
	if (a->process == b->process && a->stack.node == b->stack.node)
		return true;
	g_autoptr(GArray) of_a = names_stack(one->symbols, a, FRAMES_BY_LABEL),
	                  of_b = names_stack(one->symbols, b, FRAMES_BY_LABEL);
	unsigned same = 0;
	while (same < MIN(of_a->len, of_b->len) && label_at(of_a, same) == label_at(of_b, same))
		same++;
	return same == MAX(of_a->len, of_b->len);
}

struct stack_classes *stack_classes_new(struct symbols *symbols)
{
	const struct stack_classes classes = {symbols,
	                                      .all = g_hash_table_new(class_hash, class_equal)};
	return g_memdup2(&classes, sizeof classes);
}

void stack_classes_free(struct stack_classes *classes)
{
	g_hash_table_unref(classes->all);
	arena_clear(&classes->arena);
	g_free(classes);
}

unsigned stack_class_of(struct stack_classes *classes, const struct site *site)
{
	g_autoptr(GArray) frames = names_stack(classes->symbols, site, FRAMES_BY_LABEL);
	uint64_t hash = 0;
	for (unsigned i = 0; i < frames->len; i++)
		hash = (hash ^ hash >> 32 ^ (uintptr_t)label_at(frames, i)) *
		       UINT64_C(0x9e3779b97f4a7c15);
	const struct class wanted = {classes->symbols, site, (unsigned)(hash >> 32),
	                             g_hash_table_size(classes->all)};
	const struct class *known = g_hash_table_lookup(classes->all, &wanted);
	if (!known)
		g_hash_table_add(classes->all, arena_copy(&classes->arena, &wanted, sizeof wanted));
	return known ? known->number : wanted.number;
}
