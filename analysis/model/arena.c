#include "arena.h"

enum { SMALLEST_BLOCK = 1 << 10, LARGEST_BLOCK = 1 << 22 };

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	const size_t aligned = (size + sizeof(double) - 1) & ~(sizeof(double) - 1);
	if (arena->left < aligned) {
		arena->left = MAX(CLAMP(arena->total, SMALLEST_BLOCK, LARGEST_BLOCK), aligned);
		arena->total += arena->left;
		arena->blocks = g_slist_prepend(arena->blocks, arena->next = g_malloc(arena->left));
	}
	void *copy = memcpy(arena->next, bytes, size);
	arena->next += aligned;
	arena->left -= aligned;
	return copy;
}

void arena_clear(struct arena *arena)
{
	g_slist_free_full(arena->blocks, g_free);
	*arena = (struct arena){0};
}
