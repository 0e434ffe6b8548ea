/*
 * The recorder forwards a signal only if the program did not receive it too. To find out, it keeps
 * an idle process, the witness, in the same process group. A signal that also reaches the witness
 * was sent to the whole group.
 */
#ifndef GCLIFE_SIGNAL_WITNESS_H
#define GCLIFE_SIGNAL_WITNESS_H

#include <stdbool.h>

/* Starts the witness. The caller must have blocked the signals that it will ask about. */
void signal_witness_start(void);
/* Returns whether the witness got this signal too. Call it once for each signal that arrives. */
bool signal_witness_saw(int signal);
void signal_witness_stop(void);

#endif
