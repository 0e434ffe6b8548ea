/*
 * A descriptor that LTTng opens has a low number until we move it. If the program closed or took
 * that number at that moment, it would lose a file of its own. This lock keeps LTTng and the
 * program from changing descriptors at the same time.
 *
 * Neither side waits for long, because the other may have jumped out of its call, or may be the
 * thread that a signal handler interrupted. Everything here is safe in a signal handler.
 */
#ifndef GCLIFE_FD_LOCK_H
#define GCLIFE_FD_LOCK_H

void fd_lock_enter_for_program(void);
void fd_lock_leave_for_program(void);
void fd_lock_enter_for_lttng(void);
void fd_lock_leave_for_lttng(void);

#endif
