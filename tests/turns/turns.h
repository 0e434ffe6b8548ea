/*
 * Tests the ring's turn protocol in every order in which the two sides can take their steps.
 *
 * sides.c holds the real code of both sides. It is compiled with -fsanitize=thread, but not linked
 * with that sanitizer: hooks.c defines the functions that the compiler calls before each access to
 * memory. Each access to the shared slot thus becomes a step, at which explore.c may switch to the
 * other side, or kill the process. Reordering by a processor with weak memory is not modelled.
 */
#ifndef GCLIFE_TURNS_H
#define GCLIFE_TURNS_H

#include "tests/unit/fake_ring.h"

enum { LOGS = 2, FIRST_ID = 100, MOST_BIRTHS = 8 };

extern struct shared {
	struct ring_slot slot;
	char to_data[RING_DATA_AT - sizeof(struct ring_slot)];
	uint64_t data[RING_BYTES / sizeof(uint64_t)];
	struct ring_log logs[LOGS];
} shared;

/* What became of each birth. A birth's index here is also its site and its size. */
extern struct birth {
	uint64_t process_id; /* 0 unless the process has committed itself to an id */
	uint64_t written_id;
	unsigned times_written;
	bool is_published; /* the process has put it where the recorder can find it */
} births[MOST_BIRTHS];

/* Call this before each access. It returns when the caller's side may make the access. */
void step(const void *address, size_t size, bool reads);

/*
 * Each letter of the script is an action of the process:
 *   a, b  That thread allocates.
 *   A, B  That thread drains its log and empties it.
 *   D     All logs are drained, as for a collection.
 *   x     A birth bypasses the logs.
 *   !     From here on the process breaks the protocol, by ignoring what the recorder has taken.
 */
void run_process(const char *script);

#endif
