#include "twins.h"

#include "selection.h"
#include "site_locations.h"
#include "site_types.h"

enum { DEEPEST = 256 };

/* All that a site's names depend on. Only the first `depth` of the frames are stored. */
struct key {
	struct twins twins; /* is not compared */
	const struct process *process;
	const struct site_description *description;
	const char *type;    /* unless it is worked out from the frames */
	uint64_t usual_size; /* if the header may hold the id of a type */
	uint32_t depth;
	uint32_t frames[];
};

static size_t size_of(const struct key *key)
{
	return offsetof(struct key, frames) + key->depth * sizeof *key->frames;
}

static guint key_hash(const void *data)
{
	const struct key *key = data;
	guint hash = g_direct_hash(key->description);
	for (unsigned i = 0; i < key->depth; i++)
		hash = hash * 1000003 + key->frames[i];
	return hash;
}

static gboolean key_equal(const void *left, const void *right)
{
	const struct key *a = left, *b = right;
	return a->description == b->description && a->process == b->process && a->type == b->type &&
	       a->usual_size == b->usual_size && a->depth == b->depth &&
	       memcmp(a->frames, b->frames, a->depth * sizeof *a->frames) == 0;
}

/* An instrumented site is named by its place, unless an option or a private class needs its stack.
 */
static bool may_need_frames(const struct site *site)
{
	return type_is_private(site->type) ||
	       selection_prunes(site->process->model->interests.selection);
}

struct twins *twins_of(struct symbols *symbols, const struct site *site)
{
	struct model *model = site->process->model;
	const struct stack_tree *stacks = &site->process->stacks;
	const bool has_place = *site->description->place;
	if (!site->stack.is_known || (has_place && may_need_frames(site)))
		return NULL;
	const struct naming_depths depths =
	        has_place ? (struct naming_depths){0} : site_naming_depths(symbols, site);
	const unsigned last = naming_depths_last(depths);
	if (last > DEEPEST)
		return NULL;
	struct key *key = g_alloca(sizeof *key + last * sizeof *key->frames);
	*key = (struct key){.process = site->process,
	                    .description = site->description,
	                    .type = has_place ? site->type : NULL,
	                    .usual_size = site->description->header.word ? site->usual_size : 0};
	uint32_t node = site->stack.node;
	for (unsigned depth = 1; depth <= last; depth++) {
		if (naming_depths_have(depths, depth))
			key->frames[key->depth++] = stack_tree_node(stacks, node)->frame;
		node = stack_tree_node(stacks, node)->caller;
	}
	if (!model->twins)
		model->twins = g_hash_table_new_full(key_hash, key_equal, g_free, NULL);
	struct key *known = g_hash_table_lookup(model->twins, key);
	if (!known)
		g_hash_table_add(model->twins,
		                 known = g_memdup2(key, MAX(size_of(key), sizeof *key)));
	return &known->twins;
}
