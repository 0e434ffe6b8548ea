#include "landmarks.h"

#include "languages/languages.h"
#include "large_array.h"

/* A landmark leads to at least one in this many of the heap's bytes. */
enum { LEAST_SHARE = 50, MOST_LANDMARKS = 24 };

/* A vertex in a tree of shortest paths. The tree lists each parent before its children. */
struct visit {
	uint32_t vertex, parent, word;
	uint64_t bytes; /* of it and its descendants */
};

static bool is_lazy(const struct snapshot *snapshot)
{
	FOR_EACH (const struct site, site, snapshot->sites)
		if (language_of_site(site)->is_lazy)
			return true;
	return false;
}

/* Returns the number of visits. The roots come first, and are their own parents. */
static uint32_t search(const struct heap_graph *graph, struct visit *visits)
{
	g_autofree bool *is_seen = g_new0(bool, graph->nodes);
	uint32_t count = 0;
	for (uint32_t root = graph->nodes; root < graph->vertices; root++, count++)
		visits[count] = (struct visit){root, count, 0, 0};
	for (uint32_t at = 0; at < count; at++) {
		const uint32_t source = visits[at].vertex;
		for (uint32_t edge = graph->firsts[source]; edge < graph->firsts[source + 1];
		     edge++) {
			const uint32_t target = graph->targets[edge];
			if (!is_seen[target])
				visits[count++] = (struct visit){target, at, graph->words[edge] / 2,
				                                 graph->sizes[target]};
			is_seen[target] = true;
		}
	}
	return count;
}

/* Adds up the bytes that each label leads to, and returns the bytes of the whole tree. */
static uint64_t weigh_labels(const struct heap_graph *graph, uint64_t *weights)
{
	struct visit *visits = large_array_new(graph->vertices, sizeof *visits);
	uint64_t total = 0;
	for (uint32_t at = search(graph, visits); at-- > 0;) {
		const struct visit *visit = &visits[at];
		if (visit->word >= FIRST_LABEL)
			weights[visit->word - FIRST_LABEL] += visit->bytes;
		if (visit->parent == at)
			total += visit->bytes;
		else
			visits[visit->parent].bytes += visit->bytes;
	}
	large_array_free(visits);
	return total;
}

bool *landmarks_choose(const struct heap_graph *graph, const struct snapshot *snapshot)
{
	const unsigned count = graph->labels->len;
	if (!count || !is_lazy(snapshot))
		return NULL;
	g_autofree uint64_t *weights = g_new0(uint64_t, count);
	const uint64_t least = MAX(weigh_labels(graph, weights) / LEAST_SHARE, 1);
	bool *landmarks = g_new0(bool, count);
	for (int chosen = 0; chosen < MOST_LANDMARKS; chosen++) {
		unsigned best = 0;
		for (unsigned i = 1; i < count; i++)
			best = weights[i] > weights[best] ? i : best;
		landmarks[best] |= weights[best] >= least;
		weights[best] = 0;
	}
	return landmarks;
}
