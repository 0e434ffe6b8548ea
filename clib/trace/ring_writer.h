/*
 * A process's side of ring.h. It keeps no descriptor and starts no thread, and a child needs no
 * path to get a slot of its own. All but the first two need the records lock.
 */
#ifndef GCLIFE_RING_WRITER_H
#define GCLIFE_RING_WRITER_H

#include "base/runtime.h"
#include "format/ring.h"

/*
 * Maps the head of the recording's file, once, and notes there whether libgc has been found. Null
 * if there is no such file within reach.
 */
struct ring_head *ring_connect(void);
/* Before an exec or a spawn: tells the recorder if it will miss the program. Safe after vfork. */
void ring_note_start(const struct program *program);

/* Takes a slot. Without one, which memory may not allow, records are dropped. */
void ring_open(uint64_t identity, uint64_t next_id);
/* Lets go of the slot: as the last thing that the process writes, or in a child, of its parent's.
 */
void ring_close(void);
void ring_forget(void);
/* Says why the process may end without its last records. It is safe in a signal handler. */
void ring_foretell(enum wire_obstacle fate);
/* Null without a slot. */
struct ring_slot *ring_slot(void);

/* If the ring is full, it waits for as long as the recorder makes progress, and then drops. */
void ring_write(const struct record *record);
/* One more log that the recorder can read, or null. */
struct ring_log *ring_add_log(void);

#endif
