/*
 * The census before a core dump, which must show the heap as it was. A copy of the process collects
 * in its place, and says which objects it did not reach.
 */
#ifndef GCLIFE_UNDERSTUDY_H
#define GCLIFE_UNDERSTUDY_H

#include "runtime.h"

/* As census_take(). There is none if the program has other threads, which a copy would lack. */
uint32_t understudy_take_census(void);

#endif
