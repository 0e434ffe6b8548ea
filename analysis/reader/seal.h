/*
 * A trace's seal is a hidden file with the size and the checksum of each of the trace's files. CTF
 * records neither, so without the seal a missing stream or a changed name could go unnoticed.
 */
#ifndef GCLIFE_SEAL_H
#define GCLIFE_SEAL_H

#include <glib.h>
#include <stdbool.h>

#define SEAL_FILE ".seal"

/* In these functions, `trace` is the folder that has the trace's metadata. */
bool seal_write(const char *trace, GError **error);
/* Takes one file out of the seal, if there is a seal, so that the file may be removed. */
void seal_leave_out(const char *trace, const char *name);
/* Fails with the name of the first file that has changed. A trace without a seal passes. */
bool seal_check(const char *trace, GError **error);
/*
 * Checks that the streams exist, and are as long as LTTng's indexes say. This works without a seal.
 * If a stream is missing or short, babeltrace2 itself either says nothing or aborts.
 */
bool seal_check_indexes(const char *trace, GError **error);

#endif
