/*
 * A trace's seal: a hidden file with the size and checksum of each of its files. CTF has neither,
 * so without it a missing stream or a changed name could pass for sound.
 */
#ifndef GCLIFE_SEAL_H
#define GCLIFE_SEAL_H

#include <glib.h>
#include <stdbool.h>

#define SEAL_FILE ".seal"

/* Both take the folder that has the trace's metadata. */
bool seal_write(const char *trace, GError **error);
/* Names the first file that has changed. A trace without a seal passes. */
bool seal_check(const char *trace, GError **error);
/*
 * The next best thing: whether the streams are there, and as long as LTTng's indexes say. Where
 * they are not, babeltrace2 either says nothing or aborts.
 */
bool seal_check_indexes(const char *trace, GError **error);

#endif
