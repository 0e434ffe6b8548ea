/*
 * A thread that keeps a recording from filling the disk. It puts the room that is left in the meter
 * of `record`, and ends an `attach` while there still is some.
 */
#ifndef GCLIFE_DISK_WATCH_H
#define GCLIFE_DISK_WATCH_H

#include "format/meter.h"

/*
 * The meter is null for processes that have none. `buffered` is the most that LTTng holds back from
 * the folder. Needs child_hold_signals().
 */
struct disk_watch *disk_watch_start(const char *folder, struct meter *meter, uint64_t buffered);
/* Frees it. It may be null. */
void disk_watch_stop(struct disk_watch *watch);

#endif
