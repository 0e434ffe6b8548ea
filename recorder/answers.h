/*
 * A traced process cannot read debug information, so it asks the recorder whose code a return
 * address lies in. A thread of the recorder answers; format/question.h has the protocol.
 */
#ifndef GCLIFE_ANSWERS_H
#define GCLIFE_ANSWERS_H

#include "ring_file.h"
#include "target.h"

/* Starts the thread. It is never stopped, since it may be reading a large file at the end. */
void answers_start(const struct ring_file *file);
/*
 * Does the same for a process without a ring, in a file of its own. Call this before the session
 * starts. If it fails, the process takes each caller of libgc for the user's code.
 */
void answers_start_attached(const struct target *target);
/* Removes that file, if there is one. */
void answers_stop_attached(void);
/* Removes the file that a killed recorder has left for a process, by the process's own id. */
void answers_remove_abandoned(pid_t pid);

#endif
