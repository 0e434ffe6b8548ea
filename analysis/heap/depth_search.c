/*
 * A depth-first search cannot prefetch its next vertex, so it waits for every cache miss. To have
 * only one miss for each vertex, the graph is first rewritten in place as one record for each
 * vertex: its rank, its edges, and END. An edge holds the position of its target's record until the
 * search has passed it, and from then on the target's rank.
 */
#include "depth_search.h"

#include "large_array.h"

#include <glib.h>

#define END UINT32_MAX

struct records {
	uint32_t *words;
	uint32_t size, first_root; /* in words */
};

static uint32_t place_of(const struct digraph *graph, uint32_t vertex)
{
	return graph->firsts[vertex] + SPARE_TARGETS * vertex;
}

/* Works backwards from the last vertex, since each record moves towards the end of the array. */
static struct records make_records(const struct digraph *graph)
{
	uint32_t *words = graph->targets;
	const struct records records = {words, place_of(graph, graph->vertices),
	                                place_of(graph, graph->first_root)};
	uint32_t place = records.size, edge = graph->firsts[graph->vertices];
	for (uint32_t vertex = graph->vertices; vertex-- > 0;) {
		words[--place] = END;
		while (edge > graph->firsts[vertex]) {
			if (--edge >= 2 * AHEAD)
				__builtin_prefetch(&graph->firsts[words[edge - 2 * AHEAD]]);
			words[--place] = place_of(graph, words[edge]);
		}
		words[--place] = 0;
	}
	large_array_free(graph->firsts);
	return records;
}

static ALWAYS_INLINE void prefetch_targets(const uint32_t *words, uint32_t edge)
{
	for (uint32_t i = 0; i < AHEAD && words[edge + i] != END; i++)
		__builtin_prefetch(&words[words[edge + i]]);
}

/* A tree edge is rewritten as a self-loop, since `parent` already records it. */
static void search_from(struct depth_search *search, uint32_t *words, uint32_t root,
                        uint32_t *next_edges)
{
	uint32_t count = search->count, at = words[root] = count++, edge = root + 1, depth = 0;
	while (words[edge] != END || depth) {
		const uint32_t target = words[edge];
		if (target == END) {
			at = search->parent[at];
			edge = next_edges[--depth];
			continue;
		}
		if (edge % (AHEAD / 2) == 0)
			prefetch_targets(words, edge);
		if (words[target]) {
			words[edge++] = words[target];
			continue;
		}
		words[edge] = search->parent[count] = at;
		next_edges[depth++] = edge + 1;
		at = words[target] = count++;
		edge = target + 1;
		prefetch_targets(words, edge);
	}
	search->count = count;
}

static void search_all(struct depth_search *search, struct records records, uint32_t vertices)
{
	uint32_t *next_edges = large_array_new(vertices, sizeof *next_edges);
	for (uint32_t root = records.first_root; root < records.size; root++) {
		if (!records.words[root])
			search_from(search, records.words, root, next_edges);
		while (records.words[root] != END)
			root++;
	}
	large_array_free(next_edges);
}

/*
 * Reads a word of the records after the search, and prefetches the arrivals of a later word's
 * target.
 */
static inline uint32_t read_word(const struct depth_search *search, struct records records,
                                 uint32_t place)
{
	const uint32_t later =
	        records.size - place > 4 * AHEAD ? records.words[place + 4 * AHEAD] : 0;
	__builtin_prefetch(&search->arrivals[MIN(later, search->count)], 1);
	return records.words[place];
}

/* Sets each vertex's `first` to the end of its range in `sources`. */
static void count_arrivals(struct depth_search *search, struct records records)
{
	struct arrivals *arrivals = search->arrivals;
	for (uint32_t rank = 1; rank < search->count; rank++)
		arrivals[rank].lowest = search->parent[rank];
	for (uint32_t place = 0; place < records.size; place++) {
		const uint32_t from = read_word(search, records, place);
		for (uint32_t to; (to = read_word(search, records, ++place)) != END;) {
			if (!from || to == from)
				continue;
			arrivals[to].first += from > to;
			arrivals[to].lowest = MIN(arrivals[to].lowest, from);
		}
	}
	for (uint32_t rank = 1; rank <= search->count; rank++)
		arrivals[rank].first += arrivals[rank - 1].first;
}

static void list_vertices_and_sources(struct depth_search *search, struct records records)
{
	for (uint32_t place = 0, vertex = 0; place < records.size; place++, vertex++) {
		const uint32_t from = read_word(search, records, place);
		if (from)
			search->vertex[from] = vertex;
		for (uint32_t to; (to = read_word(search, records, ++place)) != END;) {
			if (from > to)
				search->sources[--search->arrivals[to].first] = from;
		}
	}
}

struct depth_search depth_search_run(const struct digraph *graph)
{
	const struct records records = make_records(graph);
	struct depth_search search = {
	        .count = 1, .parent = large_array_new(graph->vertices + 1, sizeof(uint32_t))};
	search_all(&search, records, graph->vertices);
	search.arrivals = large_array_new(search.count + 1, sizeof(struct arrivals));
	count_arrivals(&search, records);
	search.vertex = large_array_new(search.count, sizeof(uint32_t));
	search.sources = large_array_new(search.arrivals[search.count].first, sizeof(uint32_t));
	list_vertices_and_sources(&search, records);
	large_array_free(records.words);
	return search;
}
