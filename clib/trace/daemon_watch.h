/*
 * Detects that an LTTng session daemon has started, without keeping a thread or a descriptor.
 *
 * A daemon announces itself by setting the first word of a file in /dev/shm. Root's daemon uses one
 * file for all users, and any other daemon uses a file for its own user. Other users can truncate
 * the shared file, and a load from its mapping would then raise SIGBUS. So the runtime never reads
 * the mappings itself, and has the kernel read them through futex().
 */
#ifndef GCLIFE_DAEMON_WATCH_H
#define GCLIFE_DAEMON_WATCH_H

#include <stdbool.h>

/* Maps the files, and creates any that is missing, as LTTng-UST does. Call it once. */
void daemon_watch_start(void);
/* Returns true if a daemon is running. Costs one system call for each file. */
bool daemon_watch_sees_one(void);

#endif
