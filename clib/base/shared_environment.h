/*
 * system(), popen() and wordexp() start a shell with `environ`, by a call that no hook sees. So in
 * a program that has taken the recording out of it, `environ` carries that for as long as they run.
 */
#ifndef GCLIFE_SHARED_ENVIRONMENT_H
#define GCLIFE_SHARED_ENVIRONMENT_H

#include "program.h"

/* Several threads may be between these at once. `unused` is for pthread_cleanup_push(). */
void shared_environment_begin(const struct program *shell);
void shared_environment_end(void *unused);

#endif
