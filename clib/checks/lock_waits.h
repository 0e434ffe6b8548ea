/*
 * Measures how long threads wait for libgc's lock, and in which calls.
 *
 * libgc tries its lock and spins for a while before it calls pthread_mutex_lock(). So that function
 * is replaced in libgc's table of addresses alone, and a thread that gets the lock at once pays
 * nothing. Waits for a collection, or for a snapshot's copy of the process, are left out. A libgc
 * that is built with spin locks never calls that function, and its waits are not seen.
 */
#ifndef GCLIFE_LOCK_WAITS_H
#define GCLIFE_LOCK_WAITS_H

#include "objects/site.h"

/* Call this for every event of every collection. */
void lock_waits_note_collection(void);

/* These two need the records lock. */

/*
 * Call this in the slow path of a birth. It starts the measuring once the process has threads, and
 * gives the site to a wait that this allocation had.
 */
void lock_waits_note_birth(const struct site *site, const void *caller, size_t size);
/* Writes the figures that have changed. Unless `is_last`, they must have changed by an eighth. */
void lock_waits_write(bool is_last);

#endif
