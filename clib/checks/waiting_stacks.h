/* Groups the stacks of threads and fibers by where they were started and where they wait. */
#ifndef GCLIFE_WAITING_STACKS_H
#define GCLIFE_WAITING_STACKS_H

#include "root_range.h"

#include <pthread.h>

/* Remembers that the calling code has started this thread. */
void waiting_stacks_note_thread(const pthread_t *thread);

/*
 * Walks the stacks, and changes the sort of the pushed ranges that turn out to be stacks. It needs
 * libgc's lock, with the world stopped.
 */
void waiting_stacks_find(struct root_ranges ranges);
/* Whether the code at this address has been seen to push stacks. Needs libgc's lock. */
bool waiting_stacks_come_from(const void *pusher);
/* Writes what was found last. Needs libgc's lock and the records lock. */
void waiting_stacks_write(uint64_t inventory);

#endif
