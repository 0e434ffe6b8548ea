/*
 * Gives the thread that ends the process precedence over the others at libgc's lock. That lock is
 * not fair, and the last collection takes it a dozen times. Busy threads could otherwise keep the
 * process from ending, when without gclife it would be gone already.
 */
#ifndef GCLIFE_PRECEDENCE_H
#define GCLIFE_PRECEDENCE_H

/* The thread that took precedence last has it. These two may be called from a signal handler. */
void precedence_take(void);
void precedence_drop(void);
/*
 * Pauses if another thread has precedence. Call this outside libgc. A thread pauses only once,
 * and for a second at most, because it may hold a lock that the last collection needs.
 */
void precedence_yield(void);

#endif
