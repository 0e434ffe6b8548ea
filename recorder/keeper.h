/*
 * A thread that writes what must outlast the overwritten events of --rotate and --flight: a summary
 * of each process, and its snapshots. It compresses and writes, so that the ring's thread need not.
 *
 * With --rotate it writes into the trace at intervals, so a trace that is still being recorded, or
 * whose recorder was killed, has summaries too. With --flight it writes into the recorder's work
 * folder, and only when a process ends or a dump asks for it; see dump.h.
 */
#ifndef GCLIFE_KEEPER_H
#define GCLIFE_KEEPER_H

#include "bound.h"
#include "counted.h"

/*
 * A file in the folder of a flight recorder's keeper. When it appears, the keeper brings all
 * summaries up to date, and then removes it.
 */
#define KEEPER_REQUEST "request"

/* Call child_hold_signals() first. */
struct keeper *keeper_start(const char *folder, const struct shares *shares, bool is_flight);
/* Writes all that is left, and frees the keeper, which may be null. */
void keeper_stop(struct keeper *keeper);

/* The ring's thread calls the rest. */
void keeper_add(struct keeper *keeper, struct counted *process);
/* Call this after counted_close(). */
void keeper_end(struct keeper *keeper, struct counted *process);
/* Takes a record that is EVENT_OF_SNAPSHOTS. */
void keeper_take_snapshot(struct keeper *keeper, struct counted *process,
                          const struct record *record);
/* Notes that all the processes' records until now have been read and written. */
void keeper_note_flush(struct keeper *keeper);

#endif
