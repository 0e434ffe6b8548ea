/*
 * Whether LTTng's consumer daemon is still there, as the pipes show by which LTTng wakes it.
 *
 * A channel that blocks would wait for a dead consumer too. So look for one well before a buffer
 * can fill: ahead of each large event, and of a small one now and then, or after a wait.
 */
#ifndef GCLIFE_CONSUMER_H
#define GCLIFE_CONSUMER_H

#include "runtime.h"

enum consumer {
	CONSUMER_LISTENS,
	CONSUMER_CUT_OFF, /* the program closed the pipes, with a raw system call */
	CONSUMER_DEAD,
};

/* As it was at the last look, or LISTENS if new pipes have come since. */
extern HIDDEN _Atomic enum consumer consumer;

bool consumer_hears(bool is_large);

#define WRITE_IF_HEARD(is_large, name, ...)                                                        \
	do {                                                                                       \
		if (lttng_ust_tracepoint_enabled(gclife, name) && consumer_hears(is_large))        \
			lttng_ust_do_tracepoint(gclife, name, __VA_ARGS__);                        \
	} while (0)

#endif
