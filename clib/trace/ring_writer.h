/*
 * The traced process's side of the ring that format/ring.h describes. It keeps no descriptor and
 * starts no thread, and a child gets a slot of its own without opening a file. All functions but
 * the first two, ring_foretell() and those for sampling need the records lock.
 */
#ifndef GCLIFE_RING_WRITER_H
#define GCLIFE_RING_WRITER_H

#include "base/runtime.h"
#include "format/ring.h"

/*
 * Returns the head of the recording's file, which the first call maps, or null if the file cannot
 * be reached. If libgc has been found, this also notes the program's name in the head.
 */
struct ring_head *ring_connect(void);
/*
 * Tells the recorder if the program that is about to be started cannot be traced. Call it before an
 * exec or a spawn. Safe after vfork.
 */
void ring_note_start(const struct program *program);

/* Claims and maps a slot. If that fails, the recorder is told why, and records are dropped. */
void ring_open(uint64_t identity, uint64_t next_id);
/* Marks the slot as closed. Call it after the last record of the process. */
void ring_close(void);
/* In the child of a fork, unmaps the parent's slot without closing it. */
void ring_forget(void);
/*
 * Tells the recorder in advance why the process may end without writing its last records. Safe in a
 * signal handler.
 */
void ring_foretell(enum wire_obstacle fate);
/*
 * Waits for the recorder's last sample of this process's memory, before the work of ending the
 * process changes the figures. Safe in a signal handler.
 */
void ring_end_sampling(void);
/* Takes that back, after an exec has failed. */
void ring_resume_sampling(void);
/* Returns the process's slot, or null if it has none. */
struct ring_slot *ring_slot(void);

/*
 * Writes a record. If the ring is full, this waits for as long as the recorder makes progress, and
 * otherwise drops the record.
 */
void ring_write(const struct record *record);
/* Writes a free in the short form of format/ring.h, or returns false. It never waits. */
bool ring_write_free(uint64_t id, uint64_t time);
/* Adds a thread log to the slot, where the recorder can read it. Returns null on failure. */
struct ring_log *ring_add_log(void);

#endif
