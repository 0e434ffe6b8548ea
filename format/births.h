/*
 * Encodes the births in a thread's log. Programs loop, so most births can be written as copies of
 * earlier ones. unpacker.h decodes them.
 */
#ifndef GCLIFE_BIRTHS_H
#define GCLIFE_BIRTHS_H

#include "record.h"

enum { BIRTHS_WORTH_COPYING = 3, BIRTHS_PAIR_BITS = 9 };

_Static_assert((int)LOG_CAPACITY <= (int)WIRE_COPY_MAX, "a copy may reach over a whole log");

static inline uint8_t *births_put_one(uint8_t *out, detail_t detail, const uint64_t *usual_sizes,
                                      uint32_t sites)
{
	const uint32_t site = detail_site(detail);
	if (site < sites && detail_size(detail) == usual_sizes[site])
		return wire_put_head(out, WIRE_BIRTH, site);
	return wire_put(wire_put_head(out, WIRE_BIRTH_SIZED, site), detail_size(detail));
}

static inline size_t births_pair_slot(const detail_t *pair)
{
	return (pair[0] * 0x9e3779b97f4a7c15 + pair[1] * 0xc2b2ae3d27d4eb4f) >>
	       (64 - BIRTHS_PAIR_BITS);
}

/* Counts how many of `these` equal `those`, up to the first that differs. */
static inline size_t births_alike(const detail_t *these, const detail_t *those, size_t most)
{
	size_t count = 0;
	while (count + 4 <= most &&
	       !((these[count] ^ those[count]) | (these[count + 1] ^ those[count + 1]) |
	         (these[count + 2] ^ those[count + 2]) | (these[count + 3] ^ those[count + 3])))
		count += 4;
	while (count < most && these[count] == those[count])
		count++;
	return count;
}

/*
 * Encodes at most LOG_CAPACITY births into `bytes`, and returns the length. `usual_sizes` has the
 * usual size of each site whose number is below `sites`; a birth of that size is written without
 * its size.
 */
static inline uint32_t births_put(void *bytes, const detail_t *details, size_t count,
                                  const uint64_t *usual_sizes, uint32_t sites)
{
	/* For the hash of two births in a row, where they were last seen. It is only a guess. */
	static uint16_t last_seen[1 << BIRTHS_PAIR_BITS];
	uint8_t *out = bytes;
	for (size_t i = 0, alike; i < count; i += alike) {
		size_t from = i;
		if (i + BIRTHS_WORTH_COPYING <= count) {
			uint16_t *seen = &last_seen[births_pair_slot(details + i)];
			from = *seen;
			*seen = (uint16_t)i;
		}
		alike = from < i && details[from] == details[i]
		                ? births_alike(details + from, details + i, count - i)
		                : 0;
		if (alike >= BIRTHS_WORTH_COPYING) {
			out = wire_put_head(out, WIRE_CONTROL, WIRE_COPY);
			out = wire_put(wire_put(out, alike), i - from);
		} else {
			out = births_put_one(out, details[i], usual_sizes, sites);
			alike = 1;
		}
	}
	return (uint32_t)(out - (uint8_t *)bytes);
}

#endif
