/* Reads DWARF's little-endian and LEB128 numbers, with bounds checks, from untrusted bytes. */
#ifndef GCLIFE_CURSOR_H
#define GCLIFE_CURSOR_H

#include "runtime.h"

/* A read past the end returns 0 and sets `has_failed`. */
struct cursor {
	const uint8_t *at, *end;
	bool has_failed;
};

static inline bool cursor_has_more(const struct cursor *cursor)
{
	return !cursor->has_failed && cursor->at < cursor->end;
}

/* Skips `bytes` bytes, and returns a cursor that covers only the skipped bytes. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t bytes)
{
	const uint8_t *start = cursor->at;
	if (bytes > (size_t)(cursor->end - start))
		cursor->has_failed = true;
	else
		cursor->at += bytes;
	return (struct cursor){start, cursor->at, cursor->has_failed};
}

/* This function and the next read an integer of 1 to 8 bytes. */
static inline uint64_t cursor_unsigned(struct cursor *cursor, size_t bytes)
{
	const struct cursor taken = cursor_take(cursor, bytes);
	uint64_t value = 0;
	if (!taken.has_failed)
		memcpy(&value, taken.at, bytes);
	return value;
}

static inline int64_t cursor_signed(struct cursor *cursor, size_t bytes)
{
	const size_t unused = 64 - 8 * bytes;
	return (int64_t)(cursor_unsigned(cursor, bytes) << unused) >> unused;
}

static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		const uint64_t byte = cursor_unsigned(cursor, 1);
		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			return is_signed && byte & 0x40 ? value | UINT64_MAX << shift << 7 : value;
	}
	cursor->has_failed = true;
	return 0;
}

static inline uint64_t cursor_uleb128(struct cursor *cursor)
{
	return cursor_leb128(cursor, false);
}

static inline int64_t cursor_sleb128(struct cursor *cursor)
{
	return (int64_t)cursor_leb128(cursor, true);
}

#endif
