/* The snapshots of a process. They stay as compact as they are in the trace until one is needed. */
#ifndef GCLIFE_SNAPSHOTS_H
#define GCLIFE_SNAPSHOTS_H

#include "format/heap_wire.h"
#include "model/model.h"

/* Makes the reader sum each snapshot by site. It keeps the `parts` only with `interests.heap`. */
extern const struct reader_extension snapshots_extension;

/* process->snapshots is an array of these, in the order in which they were taken. */
struct snapshot {
	uint64_t number, next_sequence;
	uint64_t time, pause;
	uint64_t young_id;
	uint32_t nodes;
	uint32_t flags; /* enum heap_end */
	bool at_exit, is_for_growth, begun, ended, has_gaps;

	/*
	 * A snapshot from outside may reach the trace before the births and the sites of its newest
	 * objects. These have those objects, and the packets that name sites, until the trace has
	 * been read.
	 */
	GArray *awaited;
	GPtrArray *unread;
	bool is_from_outside;
	bool lacks_births; /* some of the awaited ones never came */

	GPtrArray *sites;
	GArray *site_bytes; /* for each site, the bytes that count, as uint64_t */
	GArray *live_bytes; /* for each site, as in struct live_count */
	/* Maps a site's id to its index in `sites`, plus one. It is kept only while objects arrive.
	 */
	struct id_map site_numbers;
	/* A wire_step() to the id of each object in `parts`, or to 0 if that is not known. */
	GByteArray *id_steps;
	uint64_t last_id;
	unsigned modules; /* how many the process had by then */
	/*
	 * For each part, the packets as GBytes, without the part's number and the check. The
	 * packets of HEAP_OBJECTS are rewritten. For each object that the model knew, they hold the
	 * node's step, the site's number * 2 + whether the object is left uncounted, and the size.
	 */
	GPtrArray *parts[HEAP_PARTS];
};

/* A cursor reads the numbers of one packet. After an error it returns zeros. */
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
