/*
 * A target takes any bytes, and aborts if a property fails. `make fuzz` links it with libFuzzer,
 * and `make check` with seeded.c.
 */
#ifndef GCLIFE_FUZZ_H
#define GCLIFE_FUZZ_H

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct input {
	const uint8_t *at, *end;
};

/* 0 once the input is used up. */
static inline uint64_t take_bytes(struct input *input, unsigned count)
{
	uint64_t value = 0;
	for (unsigned i = 0; i < count && input->at < input->end; i++)
		value |= (uint64_t)*input->at++ << 8 * i;
	return value;
}

static inline size_t take_below(struct input *input, size_t limit)
{
	return limit ? take_bytes(input, limit > 256 ? 2 : 1) % limit : 0;
}

/* Most bytes stand for a word, so that even random ones get far into a parser. */
static inline GString *take_text(struct input *input, const char *const *words, size_t count)
{
	enum { ESCAPES = 248 };
	GString *text = g_string_new(NULL);
	while (input->at < input->end) {
		const size_t byte = take_bytes(input, 1);
		if (byte < ESCAPES)
			g_string_append(text, words[byte % count]);
		else
			g_string_append_c(text, (char)take_bytes(input, 1));
	}
	return text;
}

#endif
