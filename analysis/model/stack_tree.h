/*
 * The call stacks of one process, as a tree. A node is a frame together with the node of its
 * caller, so stacks share their outer frames. Each distinct address is stored once, and its module
 * is looked up once. A program with a million stacks may have only a few thousand addresses.
 */
#ifndef GCLIFE_STACK_TREE_H
#define GCLIFE_STACK_TREE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct process;

/*
 * A return address. If `module` is set, the address is relative to that file; otherwise it is the
 * address in the process, or stands for a place in an interpreted language (see places.h).
 */
struct frame {
	const struct module *module;
	uint64_t address;
};

/* A stack with all members zero stands for none. Equal stacks may have different nodes. */
struct stack {
	uint32_t node; /* of the innermost frame; 0 if there are no frames */
	bool is_known, truncated;
};

/* One distinct address. */
struct distinct_frame {
	struct frame frame;
	uint64_t address; /* in the process */
	unsigned modules; /* how many the process had loaded when the address was looked up */
	/* These are caches for names/, and begin as zeros. */
	struct frame_traits {
		bool is_judged, is_allocator;
		int8_t rank, visible_rank;
	} traits;
	enum { FRAME_UNJUDGED, FRAME_IN_FOCUS, FRAME_OUT_OF_FOCUS } focus;
	struct known_frame *known;
};

struct stack_node {
	uint32_t caller; /* a node, or 0 for the outermost frame */
	uint32_t frame;  /* an index in `frames` */
};

/* With all members zero, this holds no stacks. */
struct stack_tree {
	GArray *nodes;                 /* the first is unused */
	GPtrArray *frames;             /* of struct distinct_frame */
	GHashTable *frames_by_address; /* the index of the latest, plus one */
	uint32_t *recent;              /* a cache that finds nodes by their caller and address */
	unsigned recent_bits;
};

/* Adds frames, the innermost first, to the node of their caller, which may be 0. */
uint32_t stack_tree_add(struct process *process, uint32_t caller, const uint64_t *addresses,
                        size_t count);
void stack_tree_clear(struct stack_tree *stacks);

static inline const struct stack_node *stack_tree_node(const struct stack_tree *stacks,
                                                       uint32_t node)
{
	return &g_array_index(stacks->nodes, struct stack_node, node);
}

static inline struct distinct_frame *stack_tree_frame(const struct stack_tree *stacks,
                                                      uint32_t node)
{
	return stacks->frames->pdata[stack_tree_node(stacks, node)->frame];
}

/* Visits the nodes of a stack, the innermost first. */
#define FOR_EACH_NODE(each, stacks, stack)                                                         \
	for (uint32_t each = (stack).node; (each); (each) = stack_tree_node(stacks, each)->caller)

#endif
