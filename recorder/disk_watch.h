/*
 * A thread that keeps a recording from filling the disk. Under `gclife record` it writes the free
 * space into the meter, and writers stop before that is used up. Under `gclife attach` there is no
 * meter, so it ends the recording by SIGTERM while some space is left.
 */
#ifndef GCLIFE_DISK_WATCH_H
#define GCLIFE_DISK_WATCH_H

#include "format/meter.h"

/*
 * `meter` may be null. `buffered` is the most bytes that LTTng can hold in memory before it writes
 * them to the folder. Call child_hold_signals() first.
 */
struct disk_watch *disk_watch_start(const char *folder, struct meter *meter, uint64_t buffered);
/* Stops the thread and frees the watch, which may be null. */
void disk_watch_stop(struct disk_watch *watch);

#endif
