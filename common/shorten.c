#include "shorten.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* FNV-1a. */
uint64_t shorten_hash(const char *name)
{
	uint64_t hash = 0xcbf29ce484222325;
	for (; *name; name++)
		hash = (hash ^ (unsigned char)*name) * 0x100000001b3;
	return hash;
}

static const char *start_of_character(const char *at)
{
	for (int i = 0; i < 3 && ((unsigned char)*at & 0xc0) == 0x80; i++)
		at--;
	return at;
}

const char *shorten(const char *name, char *room, size_t most)
{
	enum { MIDDLE = 32 };
	const size_t length = strlen(name);
	if (length <= most)
		return name;
	const size_t tail = most / 4;
	(void)snprintf(room, most + 1, "%.*s...#%016" PRIx64 "...%s",
	               (int)(start_of_character(name + most - tail - MIDDLE) - name), name,
	               shorten_hash(name), start_of_character(name + length - tail));
	return room;
}
