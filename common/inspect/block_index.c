#include "block_index.h"

enum { LONGEST_CHAIN = 1 << 16 };

#define FIELD(type, address, field)                                                                \
	target_valid_word(target, (address) + offsetof(struct type, field))

/* No entry is null, and nearly all of them point to one empty bottom index. */
bool block_index_has_shape(const struct target *target, uintptr_t top)
{
	size_t alike = 0;
	for (uintptr_t i = 0, previous = 0; i < TOP_INDEX_ENTRIES; i++) {
		const uintptr_t entry = target_valid_word(target, top + i * sizeof entry);
		if (!entry)
			return false;
		alike += entry == previous;
		previous = entry;
	}
	return alike > TOP_INDEX_ENTRIES / 2;
}

static uintptr_t find_bottom(const struct target *target, const struct block_index *index,
                             uintptr_t key)
{
	uintptr_t bottom =
	        target_valid_word(target, index->top + key % TOP_INDEX_ENTRIES * sizeof key);
	for (int i = 0; bottom && i < LONGEST_CHAIN; i++) {
		if (FIELD(bottom_index, bottom, key) == key)
			return bottom;
		bottom = index->is_proved ? FIELD(bottom_index, bottom, same_slot) : 0;
	}
	return 0;
}

uintptr_t block_index_find(const struct target *target, const struct block_index *index,
                           uintptr_t address)
{
	const uintptr_t number = address >> index->block_bits,
	                bottom = find_bottom(target, index, number >> BOTTOM_BITS);
	if (!bottom)
		return 0;
	const uintptr_t header =
	        target_valid_word(target, bottom + number % BOTTOM_ENTRIES * sizeof header);
	/* A small number in place of a header says how far back a large object starts. */
	if (!(header >> index->block_bits))
		return 0;
	return FIELD(block_header, header, block) == number << index->block_bits ? header : 0;
}
