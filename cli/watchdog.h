/*
 * A call to LTTng blocks for as long as its daemon does, and the daemon for as long as a relay
 * does. After five seconds the watchdog's thread tells the user, and from then on Ctrl-C ends
 * gclife.
 */
#ifndef GCLIFE_WATCHDOG_H
#define GCLIFE_WATCHDOG_H

#include <stdbool.h>

/*
 * Call child_hold_signals() first. With `has_deadline`, the watchdog also gives up after a minute.
 * `status` is gclife's exit status if it gives up.
 */
void watchdog_start(bool has_deadline, int status);
void watchdog_stop(void);

#endif
