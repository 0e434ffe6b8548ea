#include "target.h"

#include <string.h>

const struct target target_valid_memory = {.is_this_process = true};

uintptr_t target_valid_word(const struct target *target, uintptr_t address)
{
	return target->is_this_process ? *(const uintptr_t *)address
	                               : target_word(target, address, 0);
}

uintptr_t target_word(const struct target *target, uintptr_t address, long index)
{
	uintptr_t word;
	address += (uintptr_t)index * sizeof word;
	return target->read(target, address, &word, sizeof word) ? word : 0;
}

/* No read crosses into the next page, since the string may end just before an unmapped one. */
bool target_string(const struct target *target, uintptr_t address, char *into, size_t size)
{
	for (size_t length = 0, step; length < size; length += step) {
		step = TARGET_PAGE - (address + length) % TARGET_PAGE;
		step = step < size - length ? step : size - length;
		if (!target->read(target, address + length, into + length, step))
			return false;
		if (memchr(into + length, 0, step))
			return true;
	}
	return false;
}
