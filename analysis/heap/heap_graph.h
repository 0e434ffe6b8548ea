/*
 * One snapshot as a graph. The first vertices are the nodes, which are objects; the rest are roots.
 */
#ifndef GCLIFE_HEAP_GRAPH_H
#define GCLIFE_HEAP_GRAPH_H

#include "snapshots.h"
#include "sources.h"

/* An object is attributed to the first of these kinds that reaches it. */
enum root_kind {
	ROOT_UNCOLLECTABLE,
	ROOT_GLOBAL,
	ROOT_REGISTERED,
	ROOT_STACK,
	ROOT_MARKED,
	ROOT_COLLECTOR,
	ROOT_CYCLE,
	ROOT_UNKNOWN,
	ROOT_KINDS,
};

struct root {
	enum root_kind kind;
	const char *name;
	struct homonym *homonym; /* of a variable; may be null */
	struct shape *shape;
	bool is_second;     /* outside the user's frames, so perhaps a stale copy */
	bool has_start;     /* it points to the start of an object, and so is more than a cursor */
	uint64_t thread;    /* of a stack, if that is known; otherwise 0 */
	uint64_t outermost; /* the end of its outermost frame on a stack, if that is known */
};

/* In `words`, the values from here on stand for field names that the program's language gave. */
enum { FIRST_LABEL = 1 << 30 };

/* What one object counts as. A sampled one stands for several. */
struct weight {
	uint64_t objects, bytes;
};

/* Its arrays of numbers are from large_array.h. */
struct heap_graph {
	uint32_t nodes, vertices;
	GArray *roots;    /* the last is ROOT_UNKNOWN, and begins without edges */
	uint32_t *sites;  /* of each node: site number * 2 + whether it is young; 0 if untracked */
	uint64_t *sizes;  /* of each vertex */
	uint32_t *firsts; /* each vertex's first edge, and one more for the end */
	uint32_t
	        *targets; /* of each edge; with room for one more to each node, and SPARE_TARGETS */
	uint32_t *words;  /* of each edge: its word in the source * 2 + whether it is interior */
	/* Of each edge: the enum heap_container in whose spare capacity it lies, or 0. May be null.
	 */
	uint8_t *containers;
	GPtrArray *labels; /* the names of the words from FIRST_LABEL on */
	bool is_damaged;
	struct weight *weights; /* of each node; null unless the process was sampled */
};

/* Returns false if the snapshot is too large. Call heap_graph_clear() in either case. */
bool heap_graph_read(struct heap_graph *graph, const struct process *process,
                     const struct snapshot *snapshot, struct sources *sources,
                     struct symbols *symbols);
void heap_graph_clear(struct heap_graph *graph);

/* Returns whether a vertex is a traced object that was born before the snapshot. */
static inline bool heap_graph_counts(const struct heap_graph *graph, uint32_t vertex)
{
	return vertex < graph->nodes && graph->sites[vertex] && graph->sites[vertex] % 2 == 0;
}

/* The vertex must be one that counts. */
static inline struct weight heap_graph_weight(const struct heap_graph *graph, uint32_t vertex)
{
	return G_UNLIKELY(graph->weights) ? graph->weights[vertex]
	                                  : (struct weight){1, graph->sizes[vertex]};
}

/* Returns the offset of an edge's word in its source. An array's elements share their offsets. */
static inline uint64_t heap_graph_offset(const struct heap_graph *graph, uint32_t edge,
                                         struct view source)
{
	enum { SMALL_OFFSET = 256 }; /* smaller offsets are too few to be worth folding */
	const uint64_t word = graph->words[edge] / 2, offset = word * HEAP_WORD;
	return offset >= SMALL_OFFSET && word < FIRST_LABEL ? view_fold(source, offset) : offset;
}

/* Like view_word(), for a result of heap_graph_offset(), which may stand for a label. */
struct word heap_graph_word(const struct heap_graph *graph, struct view source, uint64_t offset,
                            const struct shape *likely);

#endif
