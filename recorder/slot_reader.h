/*
 * Reads one process's slot of the ring, and writes its records to LTTng. It also writes the births
 * that the process has left in its threads' logs; see enum ring_turn in format/ring.h.
 */
#ifndef GCLIFE_SLOT_READER_H
#define GCLIFE_SLOT_READER_H

#include "format/lttng_module.h"
#include "ring_file.h"

struct live;
struct slot_reader;

/* Sees every slot's records before the process learns that they were read. `pid` may be 0. */
struct slot_listener {
	void (*take)(uint64_t process, pid_t pid, const struct record *record);
	void (*end_process)(uint64_t process);
};

void slot_reader_set_listener(const struct slot_listener *listener);

/* Returns null if no process has opened that slot yet. */
struct slot_reader *slot_reader_open(const struct ring_file *file, uint32_t index);
/* Has the process's objects counted; see live.h. Call it before the first read, or never. */
void slot_reader_count(struct slot_reader *reader, struct live *live);
/* Has the process's sites packed; see site_packer.h. It cannot be combined with counting. */
void slot_reader_pack_sites(struct slot_reader *reader);
/* Writes the new records. Returns false once the slot is closed or damaged. */
bool slot_reader_read(struct slot_reader *reader, struct lttng_module *lttng);
/* Call this ten times a second. It writes the pending packet, and the births of quiet threads. */
void slot_reader_flush(struct slot_reader *reader, struct lttng_module *lttng);
/* Writes a record of the recorder's own about the process, whose start must have been read. */
void slot_reader_add(struct slot_reader *reader, struct lttng_module *lttng,
                     const struct record *record);
bool slot_reader_has_started(const struct slot_reader *reader);
uint32_t slot_reader_index(const struct slot_reader *reader);
/* Returns the process's id in our pid namespace, or 0 if that is unknown. */
pid_t slot_reader_pid(const struct slot_reader *reader);
/* Whether the process can no longer write to the slot. */
bool slot_reader_is_abandoned(const struct slot_reader *reader);
/* Writes all that is left, and frees the reader. With `is_gone`, it frees the slot's pages too. */
void slot_reader_finish(struct slot_reader *reader, struct lttng_module *lttng, bool is_gone);

#endif
