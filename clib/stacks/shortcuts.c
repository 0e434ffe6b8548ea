#include "shortcuts.h"

struct shortcut shortcuts[1 << SHORTCUT_BITS];

void shortcut_put(uint64_t hash, uint64_t era, uint32_t value)
{
	struct shortcut *shortcut = &shortcuts[hash >> (64 - SHORTCUT_BITS)];
	POKE(shortcut->value, era << 32 | value);
	POKE(shortcut->check, hash ^ (era << 32 | value));
}
