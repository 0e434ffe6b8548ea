/* An object's holder is the root from which the marking first reached it. */
#include "by_holder.h"

#include "recorder/outside/marking.h"

/* The objects of one size under one holder are a group. All large objects count as one size. */
enum { LARGEST_SMALL = 2048 };
/* Only the largest groups get rows. An address without a symbol also needs a share of the bytes. */
enum { MOST_GROUP_ROWS = 50, LEAST_PERCENT = 1 };
enum { MOST_GROUPS = 1 << 16, RECENT_GROUPS = 256 };

struct group {
	uint32_t origin; /* all the words of a variable have that of its first */
	uint32_t size;   /* 0 for large objects */
	uint64_t bytes;
	uint32_t index;
};

struct grouping {
	struct naming *naming;
	GArray *groups;
	GHashTable *indexes; /* from 1, by origin and size */
	struct recent {
		uint64_t key;
		uint32_t index;
	} recent[RECENT_GROUPS];
};

static struct frame place_of_origin(const struct naming *naming, uint32_t origin)
{
	return origin < ORIGIN_STATIC ? (struct frame){0}
	                              : process_frame(naming->input->process,
	                                              marking_origin_address(naming->heap, origin));
}

static uint64_t key_of(uint32_t origin, uint32_t size)
{
	return (uint64_t)origin << 32 | size;
}

/*
 * Memory that the program has registered is one holder. So is the static data without symbols, once
 * there are too many groups.
 */
static uint32_t find_group(struct grouping *grouping, uint32_t origin, uint32_t size)
{
	const struct frame word = place_of_origin(grouping->naming, origin);
	const struct variable *variable = sources_variable(grouping->naming->sources, word);
	if (variable)
		origin -= (uint32_t)MIN((word.address - variable->start) / sizeof(uintptr_t),
		                        origin - ORIGIN_STATIC);
	else if (origin >= ORIGIN_STATIC &&
	         (!word.module || (grouping->groups->len >= MOST_GROUPS &&
	                           !g_hash_table_contains(grouping->indexes,
	                                                  GSIZE_TO_POINTER(key_of(origin, size))))))
		origin = ORIGIN_OTHER;
	void *key = GSIZE_TO_POINTER(key_of(origin, size));
	uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(grouping->indexes, key));
	if (!number) {
		number = g_array_append_vals(
		                 grouping->groups,
		                 &(struct group){origin, size, 0, grouping->groups->len}, 1)
		                 ->len;
		g_hash_table_insert(grouping->indexes, key, GUINT_TO_POINTER(number));
	}
	return number - 1;
}

static inline uint32_t add_to_group(struct grouping *grouping, struct place place)
{
	const size_t slot = place.block->size;
	const uint32_t origin = grouping->naming->heap->origins[place_slot(place)],
	               size = slot <= LARGEST_SMALL ? (uint32_t)slot : 0;
	const uint64_t key = ~key_of(origin, size);
	struct recent *recent = &grouping->recent[key * 0x9e3779b97f4a7c15 >> 56];
	if (recent->key != key)
		*recent = (struct recent){key, find_group(grouping, origin, size)};
	g_array_index(grouping->groups, struct group, recent->index).bytes += slot;
	return recent->index;
}

/* Returns null if the group is to have no row. An address is spelt as `gclife why` spells it. */
static char *holder_name(const struct naming *naming, const struct group *group, uint64_t total)
{
	const struct frame word = place_of_origin(naming, group->origin);
	const struct variable *variable = sources_variable(naming->sources, word);
	if (variable)
		return g_strdup_printf("`%s`", sources_variable_name(naming->sources, variable));
	if (word.module && group->bytes >= total / 100 * LEAST_PERCENT)
		return g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", basename(word.module->path),
		                       word.address);
	return g_strdup(group->origin == ORIGIN_STACK           ? "stacks"
	                : group->origin == ORIGIN_UNCOLLECTABLE ? "uncollectable objects"
	                                                        : NULL);
}

static int larger_first(const void *left, const void *right)
{
	const struct group *a = left, *b = right;
	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* Returns a new array with the type of each group. */
static uint32_t *name_groups(struct naming *naming, GArray *groups)
{
	uint32_t *types = g_new(uint32_t, groups->len), rows = 0;
	uint64_t total = 0;
	g_array_sort(groups, larger_first);
	FOR_EACH_ITEM (const struct group, group, groups)
		total += group->bytes;
	FOR_EACH_ITEM (const struct group, group, groups) {
		g_autofree char *holder = rows < MOST_GROUP_ROWS ? holder_name(naming, group, total)
		                                                 : NULL,
		                *size = group->size ? g_strdup_printf("%u-byte", group->size)
		                                    : g_strdup("large"),
		                *name = g_strdup_printf("%s objects under %s", size,
		                                        holder ? holder : "other roots");
		types[group->index] = naming_type(naming, name, 0);
		g_array_index(naming->typing.types, struct found_type, types[group->index])
		        .is_nameless = true;
		rows += holder != NULL;
	}
	return types;
}

/* Until the groups have names, an object's type is `first` plus the index of its group. */
void name_by_holder(struct naming *naming)
{
	g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(struct group));
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	struct grouping grouping = {.naming = naming, .groups = groups, .indexes = indexes};
	const uint32_t first = naming->typing.types->len, slots = naming->heap->blocks.slots;
	uint32_t *of_slot = naming->types;
	FOR_EACH_UNNAMED(place, naming)
	of_slot[place_slot(place)] = first + add_to_group(&grouping, place);
	g_autofree uint32_t *types = name_groups(naming, groups);
	for (uint32_t slot = 0; slot < slots; slot++)
		if (of_slot[slot] >= first)
			of_slot[slot] = types[of_slot[slot] - first];
}
