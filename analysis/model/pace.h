/* When a site's objects were born, as counts in a few bins that double in width as time goes on. */
#ifndef GCLIFE_PACE_H
#define GCLIFE_PACE_H

#include <stdint.h>

struct births;
struct site;

enum { PACE_BINS = 32 };

struct pace {
	uint64_t start;
	unsigned shift; /* a bin is 2^shift nanoseconds wide */
	double bins[PACE_BINS];
};

/* `count` is the number of objects that the births stand for. */
void pace_add(const struct births *births, double count);
/* Estimates how many of the site's objects were born before a time. It omits its first few. */
double pace_born_before(const struct site *site, uint64_t time);

#endif
