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

/* Keeps the recorder from the logs. Returns true if it has taken births since the last turn. */
bool turn_begin(struct ring_slot *slot);
/*
 * After that has returned true: the end of the births that the recorder took from this log, if
 * those come next in the order of ids. Otherwise it returns `drained`.
 */
uint32_t turn_taken_next(const struct ring_log *log, uint32_t drained, uint32_t count,
                         uint64_t next_id);
/* Call this for every log once all the taken births are in the ledger. */
void turn_forget_taken(struct ring_log *log);
/* Before the births up to `end` are written to the ring. The id after their last is `end_id`. */
void turn_note_sending(struct ring_log *log, uint32_t end, uint64_t end_id);
/* After they have been written, or were found taken. */
void turn_note_drained(struct ring_log *log, uint32_t end);
/* Empties a log that has been drained. */
void turn_empty_log(struct ring_log *log);
/* Says which id comes next. With `lets_recorder_in` false, the recorder must not take births. */
void turn_end(struct ring_slot *slot, uint64_t next_id, bool lets_recorder_in);

#endif
