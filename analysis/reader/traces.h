/* Finds the CTF traces in the folders that the user named. */
#ifndef GCLIFE_TRACES_H
#define GCLIFE_TRACES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* The channels of gclife's sessions. LTTng names the files of streams after them. */
#define CHANNEL_WHOLE "gclife"
#define CHANNEL_FLIGHT "gclife-flight"
#define CHANNEL_ROTATED "gclife-rotated"
#define CHANNEL_NAMES "gclife-names"

struct time_range {
	uint64_t begin, end; /* nanoseconds since 1970 */
};

/*
 * Returns the folders that hold a `metadata` file or a seal. Each appears once, however many links
 * lead to it. It fails if one of `folders` contains no trace.
 */
GPtrArray *traces_find(char *const *folders, GError **error);
/*
 * Works as traces_find() does, and adds the paths of broken links to `broken_links`, which may be
 * null.
 */
GPtrArray *traces_search(char *const *folders, GPtrArray *broken_links, GError **error);
/* Returns the sorted names of a trace's metadata file and streams. */
GStrv traces_files(const char *trace);
/* Whether the trace lies in a folder that a relay made for a session of gclife's. */
bool traces_is_relayed(const char *trace);

#endif
