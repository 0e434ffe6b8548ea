/* Checks a trace's metadata for damage that babeltrace2 would hang on, or would not explain. */
#ifndef GCLIFE_METADATA_H
#define GCLIFE_METADATA_H

#include <glib.h>
#include <stdbool.h>

bool metadata_check(const char *trace, bool reads_ctf_2, GError **error);

#endif
