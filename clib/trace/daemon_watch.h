/*
 * Notices that an LTTng session daemon has started, without a thread or a descriptor.
 *
 * A daemon sets the first word of a file in /dev/shm: root's daemon that of a file for everyone,
 * and any other that of a file for its user. Other users can truncate the first of those, after
 * which a load from its mapping would raise SIGBUS. So only the kernel reads the mappings, through
 * futex().
 */
#ifndef GCLIFE_DAEMON_WATCH_H
#define GCLIFE_DAEMON_WATCH_H

#include <stdbool.h>

/* Maps the files, and makes any that is missing, as LTTng-UST does. Call it once. */
void daemon_watch_start(void);
/* It makes a system call for each file. */
bool daemon_watch_sees_one(void);

#endif
