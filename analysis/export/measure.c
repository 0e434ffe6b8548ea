#include "measure.h"

const char *const measure_names[MEASURES] = {"born",  "died",  "freed",
                                             "alive", "bytes", "alive_bytes"};

double measure_of(const struct tally *tally, enum measure measure)
{
	const double values[MEASURES] = {tally->born,  tally->died,  tally->freed,
	                                 tally->alive, tally->bytes, tally->alive_bytes};
	return values[measure];
}
