/* The options that choose a snapshot of the heap, which why, holders and diff share. */
#ifndef GCLIFE_SNAPSHOT_OPTIONS_H
#define GCLIFE_SNAPSHOT_OPTIONS_H

#include "heap/why.h"

#define SNAPSHOT_NAMES "N|first|peak|exit"

/* Parses a snapshot's name, which was given to `option`. If `given` is null, it leaves `choice`
 * alone. */
bool read_snapshot_name(const char *option, const char *given, struct why_choice *choice,
                        GError **error);

/* The value that --top starts with, if its default depends on --json. */
enum { TOP_NOT_GIVEN = INT_MIN };

/* Returns the most rows to show, which is UINT_MAX for all. By default JSON has all. */
unsigned most_rows_of(int top, bool is_json, unsigned in_text);

#endif
