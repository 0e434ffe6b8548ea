/*
 * A set is a binary tree of a fixed height. A leaf is a bit mask of 64 roots, and any other node
 * holds the numbers of its two halves. Equal nodes are stored once. So sets that differ in a few
 * roots share most of their memory, and an operation visits only the nodes in which they differ.
 */
#include "root_sets.h"

enum { LEAF_BITS = 6, MOST_NODES = 1 << 22, MEMO_BITS = 14 };

struct operation {
	uint32_t a, b;
	uint16_t height;
	bool is_union;
	uint32_t result;
};

struct root_sets {
	uint16_t height;
	GArray *nodes;       /* uint64_t, by number */
	GHashTable *numbers; /* by node */
	struct operation memo[1 << MEMO_BITS];
};

static uint64_t mix(uint64_t value)
{
	return (value ^ value >> 32) * 0x9e3779b97f4a7c15;
}

static guint node_hash(const void *node)
{
	return (guint)(mix(GPOINTER_TO_SIZE(node)) >> 32);
}

struct root_sets *root_sets_new(uint32_t roots)
{
	struct root_sets *sets = g_new0(struct root_sets, 1);
	while (roots > UINT64_C(1) << (LEAF_BITS + sets->height))
		sets->height++;
	sets->nodes = g_array_new(FALSE, TRUE, sizeof(uint64_t));
	g_array_set_size(sets->nodes, ROOTS_UNLISTED + 1);
	sets->numbers = g_hash_table_new(node_hash, NULL);
	return sets;
}

void root_sets_free(struct root_sets *sets)
{
	g_array_unref(sets->nodes);
	g_hash_table_unref(sets->numbers);
	g_free(sets);
}

static uint64_t node_of(const struct root_sets *sets, uint32_t number)
{
	return g_array_index(sets->nodes, uint64_t, number);
}

static uint32_t number_of(struct root_sets *sets, uint64_t node, bool may_add)
{
	const uint32_t known =
	        GPOINTER_TO_UINT(g_hash_table_lookup(sets->numbers, GSIZE_TO_POINTER(node)));
	if (known || !node)
		return known;
	if (!may_add)
		return ROOTS_UNLISTED;
	g_hash_table_insert(sets->numbers, GSIZE_TO_POINTER(node),
	                    GUINT_TO_POINTER(sets->nodes->len));
	return g_array_append_val(sets->nodes, node)->len - 1;
}

uint32_t root_sets_single(struct root_sets *sets, uint32_t root)
{
	uint32_t number = number_of(sets, UINT64_C(1) << root % 64, true);
	for (unsigned level = 0; level < sets->height; level++)
		number = number_of(sets, (uint64_t)number << (root >> (LEAF_BITS + level) & 1) * 32,
		                   true);
	return number;
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the height */
static uint32_t combine(struct root_sets *sets, uint32_t a, uint32_t b, uint16_t height,
                        bool is_union)
{
	if (a == ROOTS_UNLISTED || b == ROOTS_UNLISTED)
		return ROOTS_UNLISTED;
	if (a == b || !a || !b)
		return is_union ? MAX(a, b) : MIN(a, b);
	struct operation *memo = &sets->memo[mix((uint64_t)a << 32 | b) >> (64 - MEMO_BITS)];
	if (memo->a == a && memo->b == b && memo->height == height && memo->is_union == is_union)
		return memo->result;
	const uint64_t first = node_of(sets, a), second = node_of(sets, b);
	uint64_t node = is_union ? first | second : first & second;
	if (height) {
		const uint16_t below = (uint16_t)(height - 1);
		const uint32_t low = combine(sets, (uint32_t)first, (uint32_t)second, below,
		                             is_union),
		               high = combine(sets, (uint32_t)(first >> 32),
		                              (uint32_t)(second >> 32), below, is_union);
		if (low == ROOTS_UNLISTED || high == ROOTS_UNLISTED)
			return ROOTS_UNLISTED;
		node = (uint64_t)high << 32 | low;
	}
	const uint32_t result = node == first ? a
	                        : node == second
	                                ? b
	                                : number_of(sets, node, sets->nodes->len < MOST_NODES);
	*memo = (struct operation){a, b, height, is_union, result};
	return result;
}

uint32_t root_sets_union(struct root_sets *sets, uint32_t a, uint32_t b)
{
	return combine(sets, a, b, sets->height, true);
}

uint32_t root_sets_intersection(struct root_sets *sets, uint32_t a, uint32_t b)
{
	return combine(sets, a, b, sets->height, false);
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the height */
static bool includes(const struct root_sets *sets, uint32_t set, uint32_t subset, unsigned height)
{
	if (set == subset || !subset || !set)
		return set == subset || !subset;
	const uint64_t whole = node_of(sets, set), part = node_of(sets, subset);
	if (!height)
		return !(part & ~whole);
	return includes(sets, (uint32_t)whole, (uint32_t)part, height - 1) &&
	       includes(sets, (uint32_t)(whole >> 32), (uint32_t)(part >> 32), height - 1);
}

bool root_sets_includes(const struct root_sets *sets, uint32_t set, uint32_t subset)
{
	return set == ROOTS_UNLISTED ||
	       (subset != ROOTS_UNLISTED && includes(sets, set, subset, sets->height));
}

/* NOLINTNEXTLINE(misc-no-recursion): bounded by the height */
static void list_members(const struct root_sets *sets, uint32_t number, unsigned height,
                         uint32_t first, GArray *members)
{
	uint64_t node = node_of(sets, number);
	if (node && height) {
		list_members(sets, (uint32_t)node, height - 1, first, members);
		list_members(sets, (uint32_t)(node >> 32), height - 1,
		             first + (1U << (LEAF_BITS + height - 1)), members);
		return;
	}
	for (; node; node &= node - 1)
		g_array_append_vals(members, &(uint32_t){first + (uint32_t)__builtin_ctzll(node)},
		                    1);
}

GArray *root_sets_members(const struct root_sets *sets, uint32_t set)
{
	GArray *members = g_array_new(FALSE, FALSE, sizeof(uint32_t));
	list_members(sets, set, sets->height, 0, members);
	return members;
}
