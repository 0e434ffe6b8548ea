#include "dominators.h"

#include "large_array.h"

#include <glib.h>

enum { WAYS = 64, LONGEST_PREFETCHED = 12 };

/* A link in the compressed forest, for a vertex whose semidominator is known. */
struct link {
	uint32_t above; /* an ancestor in the search */
	uint32_t least; /* the least semidominator from the vertex to just below `above` */
};

/* The least semidominator on the way up from a vertex, among the ranks above `limit`. */
static uint32_t least_above(struct link *links, uint32_t at, uint32_t limit)
{
	uint32_t least = UINT32_MAX;
	for (; at > limit; at = links[at].above) {
		struct link *link = &links[at];
		if (link->above > limit) /* path halving, to shorten later searches */
			*link = (struct link){links[link->above].above,
			                      MIN(link->least, links[link->above].least)};
		least = MIN(least, link->least);
	}
	return least;
}

/*
 * Each link's address is known only after the previous link is read. So this follows the paths of
 * several upcoming edges side by side, one link of each at a time, which lets their cache misses
 * overlap.
 */
static ALWAYS_INLINE void prefetch_ways(const struct link *links, const uint32_t *sources,
                                        uint32_t limit)
{
	uint32_t ways[WAYS], count = WAYS;
	memcpy(ways, sources, sizeof ways);
	for (int round = 0; count && round < LONGEST_PREFETCHED; round++) {
		uint32_t kept = 0;
		for (uint32_t i = 0; i < count; i++)
			__builtin_prefetch(&links[ways[i]]);
		for (uint32_t i = 0; i < count; i++) {
			ways[kept] = links[ways[i]].above;
			kept += ways[kept] > limit;
		}
		count = kept;
	}
}

/* Lowers each `lowest` to the semidominator. */
static void find_semidominators(const struct depth_search *search)
{
	struct link *links = large_array_new(search->count, sizeof *links);
	for (uint32_t at = search->count - 1; at > 0; at--) {
		struct arrivals *arrivals = &search->arrivals[at];
		for (uint32_t edge = arrivals[1].first; edge-- > arrivals->first;) {
			if (edge % WAYS == WAYS - 1)
				prefetch_ways(links, &search->sources[edge + 1 - WAYS], at);
			const uint32_t least = least_above(links, search->sources[edge], at);
			arrivals->lowest = MIN(arrivals->lowest, least);
		}
		links[at] = (struct link){search->parent[at], arrivals->lowest};
	}
	large_array_free(links);
}

/*
 * A skip pointer to a more distant dominator. Two leaps of equal length and one step combine into
 * the next leap, so any dominator is reached in O(log n) leaps.
 */
struct leap {
	uint32_t to, length;
};

/*
 * A vertex's nearest dominator is the first among its parent and the parent's dominators whose rank
 * is not above that of its semidominator. The results overwrite the `parent` array.
 */
static void find_nearest(const struct depth_search *search)
{
	uint32_t *nearest = search->parent;
	struct leap *leaps = large_array_new(search->count, sizeof *leaps);
	for (uint32_t at = 1; at < search->count; at++) {
		const uint32_t semidominator = search->arrivals[at].lowest;
		uint32_t above = nearest[at];
		while (above > semidominator)
			above = leaps[above].to > semidominator ? leaps[above].to : nearest[above];
		const struct leap first = leaps[above], second = leaps[first.to];
		nearest[at] = above;
		leaps[at] = first.length == second.length
		                    ? (struct leap){second.to, 2 * first.length + 1}
		                    : (struct leap){above, 1};
	}
	large_array_free(leaps);
}

struct dominators dominators_find(const struct digraph *graph)
{
	const struct depth_search search = depth_search_run(graph);
	find_semidominators(&search);
	large_array_free(search.sources);
	find_nearest(&search);
	large_array_free(search.arrivals);
	return (struct dominators){search.count, search.vertex, search.parent};
}

void dominators_clear(struct dominators *dominators)
{
	large_array_free(dominators->vertex);
	large_array_free(dominators->nearest);
}
