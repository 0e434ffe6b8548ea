/* The breakpoints that gclife record sets with --count, --time and --calls. */
#ifndef GCLIFE_RECORD_PATTERNS_H
#define GCLIFE_RECORD_PATTERNS_H

#include "record_settings.h"

bool record_patterns_check(const struct record_settings *settings, GError **error);
void record_patterns_pass(const struct record_settings *settings, GStrv *environment);
/* Of those that matched nothing. The trace is read no further than that takes. */
void record_patterns_warn(const struct record_settings *settings, char *folder);

#endif
