/*
 * Maps the ids that a trace gives to its sites, stacks and places. Those ids nearly always count
 * upwards, so an array holds them. Any other id goes to a hash table.
 */
#ifndef GCLIFE_ID_MAP_H
#define GCLIFE_ID_MAP_H

#include <glib.h>
#include <stdint.h>

/* A map with all members zero is empty. A value is never 0. */
struct id_map {
	uint64_t first; /* the id of values[0] */
	uint64_t *values;
	size_t room, count;
	GHashTable *others; /* may be null */
};

void id_map_set(struct id_map *map, uint64_t id, uint64_t value);
/* Returns an empty map that has room in its array for all the ids in that of another. */
struct id_map id_map_like(const struct id_map *other);
/* Leaves the map empty. */
void id_map_clear(struct id_map *map);

/* Returns 0 for an id that has not been set. */
static inline uint64_t id_map_get(const struct id_map *map, uint64_t id)
{
	if (G_LIKELY(id - map->first < map->room && map->values[id - map->first]))
		return map->values[id - map->first];
	return map->others
	               ? GPOINTER_TO_SIZE(g_hash_table_lookup(map->others, GSIZE_TO_POINTER(id)))
	               : 0;
}

#endif
