/*
 * LTTng's calls wait for as long as its daemon does, and the daemon for as long as a relay does.
 * This thread says so after a while, and from then on lets Ctrl-C or a deadline end gclife.
 */
#ifndef GCLIFE_WATCHDOG_H
#define GCLIFE_WATCHDOG_H

#include <stdbool.h>

/* Needs child_hold_signals(). `status` is gclife's if it gives up. */
void watchdog_start(bool has_deadline, int status);
void watchdog_stop(void);

#endif
