/* Names of any length, as C++ templates give, in a bounded one. The runtime shares this. */
#ifndef GCLIFE_SHORTEN_H
#define GCLIFE_SHORTEN_H

#include <stddef.h>
#include <stdint.h>

enum { LONGEST_TYPE = 16000, LONGEST_FUNCTION = 1000 }; /* bytes */

/*
 * The name itself if it has at most `most` bytes. Otherwise it is put in `room`, which needs one
 * more, with a hash of it in place of its middle. So different names stay different.
 */
const char *shorten(const char *name, char *room, size_t most);
uint64_t shorten_hash(const char *name);

#endif
