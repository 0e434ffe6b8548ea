/*
 * The encoding of the event `stacked_sites`, which stands for many pairs of a `stack` and a `site`
 * event. A recursive program makes millions of sites that differ only in a few inner frames. So an
 * entry names an earlier site with the same fields, and has only the frames that the previous entry
 * lacks. docs/trace-format.md describes the bytes.
 */
#ifndef GCLIFE_STACKED_SITES_H
#define GCLIFE_STACKED_SITES_H

#include "wire.h"

#include <stddef.h>

enum {
	STACKED_MOST_FRAMES = 128,
	STACKED_MOST_WORDS = 1024,
	/* An entry has five numbers and its frames. A varint takes at most 10 bytes. */
	STACKED_ENTRY_BYTES = 5 * 10 + STACKED_MOST_FRAMES * (1 + 10),
};

struct stacked_site {
	uint64_t site_id, stack_id;
	uint64_t like_id; /* the site that gives this one its other fields */
	bool is_truncated;
	size_t depth;
	const uint64_t *frames; /* innermost first */
};

/* What the earlier entries of an event have said. It must be zeroed for each event. */
struct stacked_context {
	uint64_t site_id, stack_id;
	size_t depth, word_count;
	uint64_t frames[STACKED_MOST_FRAMES]; /* the previous stack lies at the end of this array */
	uint64_t words[STACKED_MOST_WORDS];   /* the frames that have been written in full */
};

static inline void stacked_learn_word(struct stacked_context *context, uint64_t word)
{
	if (context->word_count < STACKED_MOST_WORDS)
		context->words[context->word_count++] = word;
}

static inline uint8_t *stacked_put_frame(struct stacked_context *context, uint8_t *out,
                                         uint64_t frame)
{
	for (size_t i = context->word_count; i > 0; i--)
		if (context->words[i - 1] == frame)
			return wire_put(out, i);
	stacked_learn_word(context, frame);
	return wire_put(wire_put(out, 0), frame);
}

/* Writes at most STACKED_ENTRY_BYTES, and returns their end. The depth must be within the limit. */
static inline uint8_t *stacked_put(struct stacked_context *context, uint8_t *out,
                                   const struct stacked_site *site)
{
	uint64_t *frames = context->frames + STACKED_MOST_FRAMES - site->depth;
	size_t fresh = site->depth;
	while (fresh && site->depth - fresh < context->depth &&
	       frames[fresh - 1] == site->frames[fresh - 1])
		fresh--;
	out = wire_put(out, site->site_id - context->site_id);
	out = wire_put(out, site->stack_id - context->stack_id);
	out = wire_put(out, site->like_id);
	out = wire_put(out, site->depth - fresh);
	out = wire_put(out, fresh << 1 | site->is_truncated);
	for (size_t i = 0; i < fresh; i++)
		out = stacked_put_frame(context, out, frames[i] = site->frames[i]);
	context->site_id = site->site_id;
	context->stack_id = site->stack_id;
	context->depth = site->depth;
	return out;
}

static inline bool stacked_get_frame(struct stacked_context *context, const uint8_t **in,
                                     const uint8_t *end, uint64_t *frame)
{
	uint64_t number;
	if (!wire_get(in, end, &number) || number > context->word_count)
		return false;
	if (number)
		*frame = context->words[number - 1];
	else if (wire_get(in, end, frame))
		stacked_learn_word(context, *frame);
	else
		return false;
	return true;
}

/* Returns false if the bytes are damaged. The site's frames last until the next call. */
static inline bool stacked_get(struct stacked_context *context, const uint8_t **in,
                               const uint8_t *end, struct stacked_site *site)
{
	uint64_t site_step, stack_step, like_id, shared, head;
	if (!wire_get(in, end, &site_step) || !wire_get(in, end, &stack_step) ||
	    !wire_get(in, end, &like_id) || !wire_get(in, end, &shared) ||
	    !wire_get(in, end, &head) || shared > context->depth ||
	    head >> 1 > STACKED_MOST_FRAMES - shared)
		return false;
	context->depth = shared + (head >> 1);
	uint64_t *frames = context->frames + STACKED_MOST_FRAMES - context->depth;
	for (size_t i = 0; i < head >> 1; i++)
		if (!stacked_get_frame(context, in, end, &frames[i]))
			return false;
	context->site_id += site_step;
	context->stack_id += stack_step;
	*site = (struct stacked_site){context->site_id, context->stack_id, like_id,
	                              head & 1,         context->depth,    frames};
	return true;
}

#endif
