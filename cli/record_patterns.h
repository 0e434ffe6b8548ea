/* Checks the patterns of `gclife record --count`, `--time` and `--calls`. */
#ifndef GCLIFE_RECORD_PATTERNS_H
#define GCLIFE_RECORD_PATTERNS_H

#include "recorder/environment.h"

/* Fails if a pattern is malformed. It also replaces the line breaks in patterns with spaces. */
bool record_patterns_check(const struct record_settings *settings, GError **error);
bool record_patterns_exist(const struct record_settings *settings);
/* Warns of each pattern that matched no function. It reads only as much of the trace as it must. */
void record_patterns_warn(const struct record_settings *settings, char *folder);

#endif
