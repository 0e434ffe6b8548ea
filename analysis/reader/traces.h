/* Finds the CTF traces in the folders that the user named. */
#ifndef GCLIFE_TRACES_H
#define GCLIFE_TRACES_H

#include <glib.h>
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
 * The folders that hold `metadata` or a seal, each once, however many links lead to it. Null if one
 * of `folders` has none.
 */
GPtrArray *traces_find(char *const *folders, GError **error);
/* The same. It adds the paths of the links that lead nowhere to `broken_links`, if that is given.
 */
GPtrArray *traces_search(char *const *folders, GPtrArray *broken_links, GError **error);
/* The names of a trace's metadata and streams, sorted. */
GStrv traces_files(const char *trace);

#endif
