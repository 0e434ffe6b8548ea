#include "measure.h"

#include <string.h>

const char *const measure_names[MEASURES] = {"born",  "died",        "freed",     "alive",
                                             "bytes", "alive_bytes", "peak_bytes"};

bool measure_named(const char *name, enum measure *measure)
{
	for (*measure = 0; *measure < MEASURES; ++*measure)
		if (strcmp(name, measure_names[*measure]) == 0)
			return true;
	return false;
}

double measure_of(const struct tally *tally, enum measure measure)
{
	const double values[MEASURES] = {tally->born,      tally->died,  tally->freed,
	                                 tally->alive,     tally->bytes, tally->alive_bytes,
	                                 tally->peak_bytes};
	return values[measure];
}
