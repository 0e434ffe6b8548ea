#include "spare.h"

#include "large_array.h"
#include "names/homonyms.h"
#include "names/names.h"

#define STILL_SCANNED "libgc still finds their addresses "

static const struct {
	const char *name;
	const char *type_start, *type_end; /* of its storage */
	const char *explanation;
} containers[HEAP_CONTAINERS] = {
        [HEAP_CXX_VECTOR] = {"std::vector", "", "[]",
                             "These were removed from a std::vector, but " STILL_SCANNED
                             "after its last element. Set an element's pointers to nullptr before "
                             "you remove it, or call shrink_to_fit() afterwards."},
        [HEAP_CXX_DEQUE] = {"std::deque", "", "[]",
                            "These were removed from a std::deque, but " STILL_SCANNED
                            "in its first or last block. Set an element's pointers to nullptr "
                            "before you remove it."},
        [HEAP_CRYSTAL_ARRAY] =
                {"Array", "Array(", " buffer",
                 "These are no longer in the Array, but " STILL_SCANNED
                 "in the unused part of its buffer. Replace the Array with its #dup."},
        [HEAP_CRYSTAL_DEQUE] =
                {"Deque", "Deque(", " buffer",
                 "These are no longer in the Deque, but " STILL_SCANNED
                 "in the unused part of its buffer. Copy its elements to a new Deque."},
        [HEAP_CRYSTAL_HASH] = {"Hash", "Hash(", " buffer",
                               "These were deleted from a Hash or a Set, but " STILL_SCANNED
                               "in its deleted entries. Call #rehash after deleting many entries, "
                               "or #clear to delete them all."},
};

const char *spare_container_name(enum heap_container container)
{
	return containers[container].name;
}

const char *spare_explanation(enum heap_container container)
{
	return containers[container].explanation;
}

static bool is_storage_of(enum heap_container container, const struct site *site,
                          struct symbols *symbols)
{
	const char *shown = names_type(symbols, site);
	const char *type = homonyms_plain(site->process->model, shown);
	return g_str_has_prefix(type, containers[container].type_start) &&
	       g_str_has_suffix(type, containers[container].type_end);
}

/* A node's edges are in the order of their words. */
static void mark_edges(struct heap_graph *graph, uint32_t node, uint64_t first, uint64_t count,
                       enum heap_container container)
{
	uint32_t edge = graph->firsts[node];
	for (uint32_t end = graph->firsts[node + 1]; edge < end;) {
		const uint32_t middle = edge + (end - edge) / 2;
		if (graph->words[middle] / 2 < first)
			edge = middle + 1;
		else
			end = middle;
	}
	if (!graph->containers) /* with room for the edges that the unknown root may get */
		graph->containers =
		        large_array_new((size_t)graph->firsts[graph->vertices] + graph->nodes, 1);
	for (; edge < graph->firsts[node + 1] && graph->words[edge] / 2 - first < count; edge++)
		graph->containers[edge] = (uint8_t)container;
}

/* A container that a later release has added is skipped. */
void spare_read(struct heap_graph *graph, const struct snapshot *snapshot, struct symbols *symbols)
{
	FOR_EACH (GBytes, bytes, snapshot->parts[HEAP_SPARE]) {
		struct cursor in = cursor_on(bytes);
		while (cursor_has_more(&in)) {
			const uint64_t node = cursor_take(&in), container = cursor_take(&in),
			               first = cursor_take(&in), count = cursor_take(&in);
			in.failed |= node >= graph->nodes;
			if (!in.failed && container && container < HEAP_CONTAINERS &&
			    graph->sites[node] &&
			    is_storage_of(container,
			                  snapshot->sites->pdata[graph->sites[node] / 2 - 1],
			                  symbols))
				mark_edges(graph, (uint32_t)node, first, count, container);
		}
		graph->is_damaged |= in.failed;
	}
}
