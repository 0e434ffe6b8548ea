/* The breakpoints that gclife record sets with --count, --time and --calls. */
#ifndef GCLIFE_RECORD_PATTERNS_H
#define GCLIFE_RECORD_PATTERNS_H

#include "recorder/environment.h"

bool record_patterns_check(const struct record_settings *settings, GError **error);
bool record_patterns_exist(const struct record_settings *settings);
/* Of those that matched nothing. The trace is read no further than that takes. */
void record_patterns_warn(const struct record_settings *settings, char *folder);

#endif
