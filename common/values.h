/* Arguments and results as text, alike in plain events and in the tools. */
#ifndef GCLIFE_VALUES_H
#define GCLIFE_VALUES_H

#include "gclife-trace.h"

struct values_text {
	char text[256];
};

/* Of at most 8 values. */
struct values_text values_format(const struct gclife_value *values, size_t count);

#endif
