#include "generation.h"

struct narrowing {
	struct cursor ids;
	uint64_t id, first_id, end_id;
};

/* The bit that leaves an object uncounted is the lowest of a number, so it is set in place. */
static GBytes *narrow_packet(struct narrowing *narrowing, GBytes *packet)
{
	size_t size;
	const uint8_t *start = g_bytes_get_data(packet, &size);
	uint8_t *copy = g_memdup2(start, size);
	for (struct cursor in = cursor_on(packet); cursor_has_more(&in); cursor_take(&in)) {
		cursor_take(&in);
		narrowing->id = wire_follow(narrowing->id, cursor_take(&narrowing->ids));
		if (cursor_has_more(&in) &&
		    (narrowing->id < narrowing->first_id || narrowing->id >= narrowing->end_id))
			copy[in.at - start] |= 1;
		cursor_take(&in);
	}
	return g_bytes_new_take(copy, size);
}

struct snapshot *generation_new(const struct snapshot *snapshot, uint64_t first_id, uint64_t end_id)
{
	const GByteArray *ids = snapshot->id_steps;
	struct narrowing narrowing = {
	        {ids->data, ids->data + ids->len, false}, 0, first_id, end_id};
	struct snapshot *generation = g_memdup2(snapshot, sizeof *snapshot);
	generation->parts[HEAP_OBJECTS] =
	        g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
	FOR_EACH (GBytes, packet, snapshot->parts[HEAP_OBJECTS])
		g_ptr_array_add(generation->parts[HEAP_OBJECTS], narrow_packet(&narrowing, packet));
	return generation;
}

void generation_free(struct snapshot *generation)
{
	if (generation)
		g_ptr_array_unref(generation->parts[HEAP_OBJECTS]);
	g_free(generation);
}
