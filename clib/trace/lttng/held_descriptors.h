/*
 * The descriptors that LTTng-UST holds in the program.
 *
 * It tells liblttng-ust-common of each, for the sake of liblttng-ust-fd. This module comes before
 * that library in its search order, and takes the calls instead. LTTng accepts another number in
 * return, so each is moved far above those that programs choose or expect. The list takes no lock,
 * where LTTng's own would put a mutex and four system calls around each close().
 */
#ifndef GCLIFE_HELD_DESCRIPTORS_H
#define GCLIFE_HELD_DESCRIPTORS_H

#include "base/runtime.h"
#include "format/lttng_module.h"

extern HIDDEN const struct descriptors held_descriptors;

enum consumer {
	CONSUMER_LISTENS,
	CONSUMER_CUT_OFF, /* the program closed its pipes, with a raw system call */
	CONSUMER_DEAD,
};

/* How many of the pipes there have ever been. */
unsigned held_pipes_count(void);
/* What the pipes show by which LTTng wakes the consumer daemon. */
enum consumer held_pipes_show(void);

#endif
