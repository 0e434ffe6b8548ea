/* Formats a call's arguments or result, in the same way for plain events and for the tools. */
#ifndef GCLIFE_VALUES_H
#define GCLIFE_VALUES_H

#include "gclife-trace.h"

struct values_text {
	char text[256];
};

/* Joins the values with commas. `count` must be at most 8. */
struct values_text values_format(const struct gclife_value *values, size_t count);

#endif
