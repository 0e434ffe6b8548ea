/*
 * A thread that keeps a recording from filling the disk. It tells the processes of `record` how
 * much room is left, through their meter, and ends an `attach` while there still is some.
 */
#ifndef GCLIFE_KEEPER_H
#define GCLIFE_KEEPER_H

#include "reader/counts.h"

/*
 * The token is 0 for processes that have no meter. `buffered` is the most that LTTng holds back
 * from the folder. Needs child_hold_signals(). Null if it cannot be had; the recording then does
 * without.
 */
struct keeper *keeper_start(const char *folder, uint64_t token, uint64_t buffered);
/* Frees it, and gives what the processes have counted. It may be null. */
struct counts keeper_stop(struct keeper *keeper);
/* Removes the meter of a recorder that was killed outright. */
void keeper_remove_meter(uint64_t token);

#endif
