/* One process's part of the ring, turned into LTTng's events. */
#ifndef GCLIFE_SLOT_READER_H
#define GCLIFE_SLOT_READER_H

#include "format/lttng_module.h"
#include "ring_file.h"

struct slot_reader;

/* Null while no process has opened that slot. */
struct slot_reader *slot_reader_open(const struct ring_file *file, uint32_t index);
/* Writes the records that are new. False once the slot is closed, or makes no sense. */
bool slot_reader_read(struct slot_reader *reader, struct lttng_module *lttng);
/* Ten times a second: writes what is pending, and what quiet threads have left in their logs. */
void slot_reader_flush(struct slot_reader *reader, struct lttng_module *lttng);
/* Its process's id in our namespace, or 0. */
pid_t slot_reader_pid(const struct slot_reader *reader);
bool slot_reader_is_abandoned(const struct slot_reader *reader);
/* Writes all that is left, and frees it. The slot's memory goes too, if the process is gone. */
void slot_reader_finish(struct slot_reader *reader, struct lttng_module *lttng, bool is_gone);

#endif
