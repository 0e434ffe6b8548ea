#include "id_map.h"

enum { LEAST_ROOM = 16, MOST_SLOTS_PER_VALUE = 4 };

static void grow(struct id_map *map, size_t index)
{
	const size_t room = MAX(index + index / 4, LEAST_ROOM);
	map->values = g_renew(uint64_t, map->values, room);
	memset(map->values + map->room, 0, (room - map->room) * sizeof *map->values);
	map->room = room;
}

void id_map_set(struct id_map *map, uint64_t id, uint64_t value)
{
	if (!map->count++ && !map->room)
		map->first = id;
	const uint64_t index = id - map->first;
	if (index >= map->room && index < LEAST_ROOM + MOST_SLOTS_PER_VALUE * map->count)
		grow(map, index);
	if (index < map->room) {
		map->values[index] = value;
		return;
	}
	if (!map->others)
		map->others = g_hash_table_new(NULL, NULL);
	g_hash_table_insert(map->others, GSIZE_TO_POINTER(id), GSIZE_TO_POINTER(value));
}

struct id_map id_map_like(const struct id_map *other)
{
	return (struct id_map){other->first, g_new0(uint64_t, other->room), .room = other->room};
}

void id_map_clear(struct id_map *map)
{
	g_free(map->values);
	g_clear_pointer(&map->others, g_hash_table_unref);
	*map = (struct id_map){0};
}
