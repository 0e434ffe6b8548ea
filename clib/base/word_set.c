#include "word_set.h"

#include "runtime.h"

static uint64_t *slot_for(const struct word_set *set, uint64_t word)
{
	uint64_t *slots = set->slots.start;
	size_t i = hash_mix(0, word) & (set->capacity - 1);
	while (slots[i] && slots[i] != word)
		i = (i + 1) & (set->capacity - 1);
	return &slots[i];
}

static bool grow(struct word_set *set)
{
	struct word_set larger = {.capacity = set->capacity ? 2 * set->capacity : 512, set->count};
	const uint64_t *slots = set->slots.start;
	if (!region_reserve(&larger.slots, larger.capacity * sizeof *slots))
		return false;
	for (size_t i = 0; i < set->capacity; i++)
		if (slots[i])
			*slot_for(&larger, slots[i]) = slots[i];
	word_set_clear(set);
	*set = larger;
	return true;
}

bool word_set_add(struct word_set *set, uint64_t word)
{
	if (word_set_has(set, word) || (2 * set->count >= set->capacity && !grow(set)))
		return false;
	*slot_for(set, word) = word;
	set->count++;
	return true;
}

bool word_set_has(const struct word_set *set, uint64_t word)
{
	return set->count && *slot_for(set, word);
}

void word_set_clear(struct word_set *set)
{
	region_release(&set->slots);
	*set = (struct word_set){0};
}
