/* Samples the resident memory of one process that was running already, for `attach` and `top`. */
#ifndef GCLIFE_MEMORY_FOLLOWER_H
#define GCLIFE_MEMORY_FOLLOWER_H

#include "format/memory_sample.h"
#include "recorder/target.h"

/* Starts a thread, which uses the target until the follower is stopped. */
struct memory_follower *memory_follower_start(const struct target *target);
/* Gives the latest sample that has parts, or else the latest. Returns false before the first. */
bool memory_follower_latest(struct memory_follower *follower, struct memory_sample *sample);
/* Ends the thread after one last sample. */
void memory_follower_stop(struct memory_follower *follower);
/* Adds the samples to the recording in a folder, as a CTF trace of their own. Stop it first. */
bool memory_follower_write(const struct memory_follower *follower, const char *folder,
                           GError **error);
/* Accepts null. Stop it first. */
void memory_follower_free(struct memory_follower *follower);

#endif
