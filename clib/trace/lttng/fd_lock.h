/*
 * A descriptor that LTTng opens has a low number until it is moved. A program that closed or took
 * that number just then would lose a file of its own. So the two take turns.
 *
 * Neither waits for long, since the other may have jumped out of its call, or be the thread that a
 * signal handler interrupted. All of this is safe in a signal handler.
 */
#ifndef GCLIFE_FD_LOCK_H
#define GCLIFE_FD_LOCK_H

void fd_lock_enter_for_program(void);
void fd_lock_leave_for_program(void);
void fd_lock_enter_for_lttng(void);
void fd_lock_leave_for_lttng(void);

#endif
