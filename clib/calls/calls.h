/* Bringing up the tracing of calls, which happens only in a program that has some use for it. */
#ifndef GCLIFE_CALLS_H
#define GCLIFE_CALLS_H

#include <stdbool.h>

/* Hold no lock. */
void calls_start(void);
bool calls_have_started(void);
/* For a public function: starts, unless this is no place to take a lock. */
bool calls_may_begin(void);

#endif
