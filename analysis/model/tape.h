/*
 * A tape carries the results of replaying births and deaths from one reading of a trace to the
 * next; see reader/cache.h. The first reading records the tape, and a later one plays it.
 *
 * Both readings make the same calls in the same order. Each function here writes its argument to a
 * tape that is being recorded, and gives back what was written from a tape that is being played. So
 * one piece of code describes both directions.
 */
#ifndef GCLIFE_TAPE_H
#define GCLIFE_TAPE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct process;
struct site;

struct tape {
	GString *bytes;
	size_t room; /* a recording that grows longer than this is spoiled */
	size_t at;   /* how many bytes have been played */
	bool is_playing;
	/* The recording must not be kept, or the tape that was played belongs to other events. */
	bool is_spoiled;
	uint64_t digest; /* of everything that was given to tape_witness() */
};

/* Once a tape is spoiled, playing it gives zeros and nulls, and leaves `bytes` as they are. */
uint64_t tape_number(struct tape *tape, uint64_t number);
void tape_bytes(struct tape *tape, void *bytes, size_t size);
/* `block` is null or comes from g_malloc(). Playing frees it, and returns its replacement. */
void *tape_block(struct tape *tape, void *block, size_t size);
/* `site` may be null. */
struct site *tape_site(struct tape *tape, const struct process *process, struct site *site);
/* Playing spoils the tape if another number was recorded. Returns false if the tape is spoiled. */
bool tape_expect(struct tape *tape, uint64_t number);

/* Adds some of the trace's contents to the digest. */
void tape_witness(struct tape *tape, const void *bytes, size_t size);

/* These two accept null, which stands for a reading without a tape. */
static inline bool tape_is_playing(const struct tape *tape)
{
	return tape && tape->is_playing;
}

static inline void tape_spoil(struct tape *tape)
{
	if (tape)
		tape->is_spoiled = true;
}

#endif
