/*
 * Carries the recording's variables through system(), popen() and wordexp(). Those functions start
 * a shell with `environ`, by an internal call that no hook sees. So if the variables are missing
 * from `environ`, they are added to it for as long as such a call runs.
 */
#ifndef GCLIFE_SHARED_ENVIRONMENT_H
#define GCLIFE_SHARED_ENVIRONMENT_H

#include "program.h"

/*
 * Call these before and after starting the shell. Several threads may be between the two calls at
 * once. The parameter `unused` lets pthread_cleanup_push() take the second function.
 */
void shared_environment_begin(const struct program *shell);
void shared_environment_end(void *unused);

#endif
