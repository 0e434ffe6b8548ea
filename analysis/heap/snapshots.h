/* The snapshots of a process, kept as compactly as the trace has them until one is asked about. */
#ifndef GCLIFE_SNAPSHOTS_H
#define GCLIFE_SNAPSHOTS_H

#include "format/heap_wire.h"
#include "model/model.h"

/* Makes the reader keep the events of snapshots, if the model's interests ask for them. */
extern const struct reader_extension snapshots_extension;

/* process->snapshots has these, in their order. */
struct snapshot {
	uint64_t number, next_sequence;
	uint64_t time, pause;
	uint64_t young_id;
	uint32_t nodes;
	uint32_t flags; /* enum heap_end */
	bool at_exit, is_for_growth, begun, ended, has_gaps;

	GPtrArray *sites;
	GArray *site_bytes;       /* what it counts of each, as uint64_t */
	GHashTable *site_numbers; /* from 1 */
	unsigned modules;         /* how many the process had by then */
	/*
	 * Of GBytes, without their part and their check. Those of HEAP_OBJECTS have instead, for
	 * each object that was known by then: node step, site number * 2 + whether it is young,
	 * size.
	 */
	GPtrArray *parts[HEAP_PARTS];
};

/* Reads the numbers of one packet. After an error it gives zeros. */
struct cursor {
	const uint8_t *at, *end;
	bool failed;
};

static inline struct cursor cursor_on(GBytes *bytes)
{
	size_t size;
	const uint8_t *data = g_bytes_get_data(bytes, &size);
	return (struct cursor){data, data + size, false};
}

static inline bool cursor_has_more(const struct cursor *cursor)
{
	return cursor->at < cursor->end && !cursor->failed;
}

static inline uint64_t cursor_take(struct cursor *cursor)
{
	uint64_t number = 0;
	if (G_LIKELY(cursor->at < cursor->end && *cursor->at < 0x80))
		return *cursor->at++;
	cursor->failed |= !wire_get(&cursor->at, cursor->end, &number);
	return number;
}

#endif
