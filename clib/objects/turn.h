/*
 * The process's side of the protocol that decides who gives ids to the births in the logs.
 *
 * A thread that has gone quiet leaves its last births in its log. The recorder then takes the turn,
 * and writes those births itself with the ids that come next. At its next drain the process finds
 * that out, and enters the same births in the ledger under the same ids. format/ring.h has the
 * shared fields, and recorder/slot_reader.c has the other side. The process may be killed between
 * any two steps. All of this needs the records lock.
 */
#ifndef GCLIFE_TURN_H
#define GCLIFE_TURN_H

#include "format/ring.h"

/*
 * Takes the turn, which keeps the recorder from taking births. Returns true if the recorder has
 * taken some since this process last had the turn.
 */
bool turn_begin(struct ring_slot *slot);
/*
 * Call this after turn_begin() has returned true. If the recorder took births from this log and
 * numbered them from `next_id`, returns the position after the last of them. Otherwise returns
 * `drained`.
 */
uint32_t turn_taken_next(const struct ring_log *log, uint32_t drained, uint32_t count,
                         uint64_t next_id);
/* Call this for every log once all the taken births are in the ledger. */
void turn_forget_taken(struct ring_log *log);
/* Call this before writing the births up to `end`. `end_id` is the id after the last of them. */
void turn_note_sending(struct ring_log *log, uint32_t end, uint64_t end_id);
/* Call this once the births up to `end` have been written, by this process or by the recorder. */
void turn_note_drained(struct ring_log *log, uint32_t end);
/* Empties a log that has been drained. */
void turn_empty_log(struct ring_log *log);
/*
 * Publishes the next id, and releases the turn if `lets_recorder_in` is true. Otherwise the process
 * keeps the turn, and the recorder cannot take births.
 */
void turn_end(struct ring_slot *slot, uint64_t next_id, bool lets_recorder_in);

#endif
