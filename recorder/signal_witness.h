/*
 * A signal does not say whether it was sent to gclife alone, or to its whole process group and so
 * to the program too. This idle process in the group tells the two apart.
 */
#ifndef GCLIFE_SIGNAL_WITNESS_H
#define GCLIFE_SIGNAL_WITNESS_H

#include <stdbool.h>

/* All signals must be blocked. */
void signal_witness_start(void);
/* Once for each that gclife has taken: whether the group got it. */
bool signal_witness_saw(int signal);
void signal_witness_stop(void);

#endif
