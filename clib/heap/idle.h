/* Borrows the main thread of a program that is waiting, and puts it back into its wait. */
#ifndef GCLIFE_IDLE_H
#define GCLIFE_IDLE_H

/*
 * Has the main thread call `work` in a signal handler, outside libgc and gclife, and waits for
 * that. Gives null, or a sentence that says why it was not safe. For one helper thread.
 */
const char *idle_interrupt(void (*work)(void));

#endif
