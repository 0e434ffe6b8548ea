/* The breakpoints that gclife record sets with --count, --time and --calls. */
#ifndef GCLIFE_RECORD_PATTERNS_H
#define GCLIFE_RECORD_PATTERNS_H

#include "model.h"
#include "record_settings.h"

bool record_patterns_check(const struct record_settings *settings, GError **error);
void record_patterns_pass(const struct record_settings *settings, GStrv *environment);

bool record_has_patterns(const struct record_settings *settings);
/* Says how many functions each matched; when quiet, only that one matched none. */
void record_patterns_report(const struct record_settings *settings, const struct model *model);
/* The same for a quiet recording, whose trace is read no further than it takes. */
void record_patterns_warn(const struct record_settings *settings, char *folder);

#endif
