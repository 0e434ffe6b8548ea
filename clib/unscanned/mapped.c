/*
 * The ranges are kept in a treap: a binary search tree by address that is also a heap by a hash of
 * the address. The hash keeps the tree shallow.
 */
#include "mapped.h"

#include "base/runtime.h"
#include "kernel.h"

struct node {
	struct unscanned range;
	struct node *below, *above;
};

static struct node *root, *unused;

static uintptr_t start_of(const struct node *node)
{
	return (uintptr_t)node->range.start;
}

static uint64_t rank_of(const struct node *node)
{
	return hash_mix(hash_mix(0, start_of(node)), 0);
}

static void recycle(struct node *node)
{
	node->above = unused;
	unused = node;
}

static struct node *new_node(void)
{
	enum { AT_ONCE = 1024 };
	struct node *fresh = unused ? NULL : kernel_memory(AT_ONCE * sizeof *fresh);
	for (size_t i = 0; fresh && i < AT_ONCE; i++)
		recycle(&fresh[i]);
	struct node *node = unused;
	unused = node ? node->above : NULL;
	return node;
}

void mapped_add(struct unscanned range)
{
	struct node *node = range.size ? new_node() : NULL, **link = &root;
	if (!node)
		return;
	node->range = range;
	while (*link && rank_of(*link) > rank_of(node))
		link = start_of(node) < start_of(*link) ? &(*link)->below : &(*link)->above;
	/* Put the node here, and split the subtree that was here into the node's two children. */
	struct node **below = &node->below, **above = &node->above;
	for (struct node *rest = *link; rest;) {
		const bool is_below = start_of(rest) < start_of(node);
		*(is_below ? below : above) = rest;
		if (is_below)
			rest = *(below = &rest->above);
		else
			rest = *(above = &rest->below);
	}
	*below = *above = NULL;
	*link = node;
}

/* Removes a node, and merges its two subtrees in its place. */
static void unlink_node(struct node **link)
{
	struct node *node = *link, *below = node->below, *above = node->above;
	while (below && above) {
		const bool below_is_first = rank_of(below) > rank_of(above);
		*link = below_is_first ? below : above;
		if (below_is_first)
			below = *(link = &below->above);
		else
			above = *(link = &above->below);
	}
	*link = below ? below : above;
	recycle(node);
}

static struct node **find_overlap(uintptr_t start, uintptr_t end)
{
	struct node **link = &root;
	while (*link && (start_of(*link) >= end || start_of(*link) + (*link)->range.size <= start))
		link = start_of(*link) >= end ? &(*link)->below : &(*link)->above;
	return link;
}

static void keep_part(const void *caller, uintptr_t start, uintptr_t end)
{
	if (start < end)
		mapped_add((struct unscanned){(const void *)start, end - start, caller, true});
}

const void *mapped_remove(const void *start, size_t size)
{
	const uintptr_t first = (uintptr_t)start, end = first + size;
	const void *caller = NULL;
	for (struct node **link; size && *(link = find_overlap(first, end));) {
		const struct unscanned found = (*link)->range;
		unlink_node(link);
		caller = found.caller;
		keep_part(caller, (uintptr_t)found.start, first);
		keep_part(caller, end, (uintptr_t)found.start + found.size);
	}
	return caller;
}

static const struct node *first_from(uintptr_t address)
{
	const struct node *first = NULL;
	for (const struct node *node = root; node;
	     node = start_of(node) >= address ? node->below : node->above)
		first = start_of(node) >= address ? node : first;
	return first;
}

void mapped_visit(unscanned_visitor *visit, void *data)
{
	for (const struct node *node = first_from(0); node; node = first_from(start_of(node) + 1))
		visit(&node->range, data);
}
