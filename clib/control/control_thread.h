/*
 * The thread that answers `gclife ctl`, as control.h says, and looks out for a session daemon. Only
 * a process with LTTng in it, or with functions that take breakpoints, has one.
 */
#ifndef GCLIFE_CONTROL_THREAD_H
#define GCLIFE_CONTROL_THREAD_H

#include <stdbool.h>

/* Says whether it runs. */
bool control_thread_start(void);
/* The child of a fork gets one of its own, if the parent had one. */
void control_thread_forked(void);

#endif
