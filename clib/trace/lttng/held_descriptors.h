/*
 * Keeps the list of the descriptors that LTTng-UST holds in the program.
 *
 * LTTng-UST reports each of its descriptors to liblttng-ust-common, for the use of liblttng-ust-fd.
 * This module comes before that library in the search order, so it receives those calls instead.
 * LTTng accepts a different number in return, which lets us move each descriptor far above those
 * that programs choose or expect. Our list takes no lock, whereas LTTng's own would put a mutex and
 * four system calls around each close().
 */
#ifndef GCLIFE_HELD_DESCRIPTORS_H
#define GCLIFE_HELD_DESCRIPTORS_H

#include "base/runtime.h"
#include "format/lttng_module.h"

extern HIDDEN const struct descriptors held_descriptors;

enum consumer {
	CONSUMER_LISTENS,
	CONSUMER_CUT_OFF, /* the program closed LTTng's pipes with a raw system call */
	CONSUMER_DEAD,
};

/* LTTng wakes the consumer daemon through pipes. This returns how many it has ever opened. */
unsigned held_pipes_count(void);
/* Works out the consumer's state from the state of those pipes. */
enum consumer held_pipes_show(void);

#endif
