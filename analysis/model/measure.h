/* The figures of a tally that can be compared, limited and exported, by their names in JSON. */
#ifndef GCLIFE_MEASURE_H
#define GCLIFE_MEASURE_H

#include "tally.h"

#include <stdbool.h>

enum measure {
	MEASURE_BORN,
	MEASURE_DIED,
	MEASURE_FREED,
	MEASURE_ALIVE,
	MEASURE_BYTES,
	MEASURE_ALIVE_BYTES,
	MEASURE_PEAK_BYTES,
	MEASURES
};
extern const char *const measure_names[MEASURES];

/* Returns false if no measure has that name. */
bool measure_named(const char *name, enum measure *measure);
double measure_of(const struct tally *tally, enum measure measure);

static inline bool measure_is_bytes(enum measure measure)
{
	return measure >= MEASURE_BYTES;
}

#endif
