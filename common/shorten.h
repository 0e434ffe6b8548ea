/* Shortens very long names, such as those of C++ templates. The runtime uses this too. */
#ifndef GCLIFE_SHORTEN_H
#define GCLIFE_SHORTEN_H

#include <stddef.h>
#include <stdint.h>

enum { LONGEST_TYPE = 16000, LONGEST_FUNCTION = 1000 }; /* bytes */

/*
 * Returns `name` if it has at most `most` bytes. Otherwise it writes a short form to `room`, which
 * must hold `most` + 1 bytes, and returns that. A hash of the name replaces its middle, so
 * different names stay different.
 */
const char *shorten(const char *name, char *room, size_t most);
uint64_t shorten_hash(const char *name);

#endif
