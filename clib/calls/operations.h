/*
 * The operations on breakpoints that the public functions and `gclife ctl` share. Each takes the
 * records lock.
 */
#ifndef GCLIFE_OPERATIONS_H
#define GCLIFE_OPERATIONS_H

#include "breakpoint.h"

/* These have the same results as gclife_set(), gclife_read() and gclife_trace_thread(). */
long operations_change(enum action action, unsigned kinds, const char *pattern);
long operations_read(const char *pattern,
                     void (*each)(void *data, const struct gclife_reading *reading), void *data);
long operations_trace_thread(uint32_t thread, bool on);

#endif
