#include "preload.h"

#include <string.h>

#define SEPARATORS " :"
/* The folder that $LIB names is at most three deep, and the root is its own parent. */
#define DETOUR "/$LIB/../../../.."

enum preload_form preload_form_for(const struct program *program)
{
	switch (program->kind) {
	case PROGRAM_32_BIT:
	case PROGRAM_OTHER_MACHINE:
	case PROGRAM_OLD_GLIBC:
		return PRELOAD_NONE;
	case PROGRAM_UNKNOWN:
	case PROGRAM_OTHER_LIBC:
	case PROGRAM_STATIC:
		return PRELOAD_FOR_GLIBC_ONLY;
	default:
		return PRELOAD_PLAIN;
	}
}

static bool is_ours(const char *entry, size_t length)
{
	return memmem(entry, length, "libgclife.so", strlen("libgclife.so")) ||
	       memmem(entry, length, "gclife/unscanned.so", strlen("gclife/unscanned.so"));
}

size_t preload_room(const char *list)
{
	size_t room = strlen(list) + 1;
	for (const char *at = list; (at = strstr(at, "gclife")); at++)
		room += strlen(DETOUR);
	return room;
}

char *preload_rewrite(char *out, const char *list, enum preload_form form)
{
	const char *const first = out;
	while (*list) {
		const size_t gap = strspn(list, SEPARATORS),
		             length = strcspn(list + gap, SEPARATORS);
		const char *entry = list + gap;
		const enum preload_form its_form = is_ours(entry, length) ? form : PRELOAD_PLAIN;
		if (its_form != PRELOAD_NONE) {
			out = mempcpy(out, list, out == first ? 0 : gap);
			if (its_form == PRELOAD_FOR_GLIBC_ONLY && *entry == '/' &&
			    strncmp(entry, DETOUR, strlen(DETOUR)) != 0)
				out = stpcpy(out, DETOUR);
			out = mempcpy(out, entry, length);
		}
		list = entry + length;
	}
	*out = '\0';
	return out;
}
