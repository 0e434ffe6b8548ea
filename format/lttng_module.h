/*
 * The interface of the module that turns records into LTTng's events.
 *
 * The module is loaded with dlopen, and only when it is needed, because LTTng-UST starts threads
 * and opens sockets as it loads. The recorder loads it, and so does a program that a session daemon
 * may want to trace.
 */
#ifndef GCLIFE_LTTNG_MODULE_H
#define GCLIFE_LTTNG_MODULE_H

#include "meter.h"
#include "packer.h"

#include <signal.h>

/* One process in the trace. Set `recording` and `process`, and then write its process_start. */
struct emitter {
	uint64_t recording; /* a session can filter on it, but it is not written */
	uint64_t process;   /* a random number, since a pid can recur within one trace */
	uint64_t time;      /* when the record was made; 0 if that is now */
	uint64_t check;     /* the sum of the packed events' words */
	struct packer packer;
};

enum closing {
	CLOSING_ALLOWED,
	CLOSING_REFUSED, /* the program would close one of LTTng's */
	/* LTTng would close a descriptor that it has lost, and it aborts if the close fails. */
	CLOSING_FEIGNED,
};

/*
 * The list of the descriptors that belong to LTTng or to gclife. All these functions but `keep` and
 * `vacate` are safe in any context.
 */
struct descriptors {
	int (*keep)(int descriptor); /* lists a descriptor, and returns its new number */
	void (*release)(int descriptor);
	enum closing (*closing_of)(int descriptor);
	int (*next)(int first);         /* the first listed one from here on, or -1 */
	bool (*vacate)(int descriptor); /* frees that number; false if LTTng keeps it */
	/*
	 * LTTng opens no descriptor between these two calls. The program can then safely close or
	 * take any number that is not listed.
	 */
	void (*begin_change)(void);
	void (*end_change)(void);
};

struct lttng_module {
	/* The code that loads the module sets this. */
	struct meter *meter; /* null except under `gclife record` */

	/*
	 * For each kind of event, a word that is non-zero while a running session has the event
	 * enabled.
	 */
	const volatile int *switches[RECORD_KINDS];
	bool (*has_consumer)(void);
	bool (*asks_to_detach)(void);
	/*
	 * Only one thread at a time may call this. It returns whether some session took the
	 * record. A record that waits to be packed is not taken yet.
	 */
	bool (*write)(struct emitter *emitter, const struct record *record);
	/* Makes a gap that shows a reader that records are missing here. */
	void (*lose)(struct emitter *emitter);

	const struct descriptors *descriptors;
	void (*before_fork)(sigset_t *saved);
	void (*after_fork_parent)(sigset_t *saved);
	void (*after_fork_child)(sigset_t *saved);
};

/* The module exports one struct lttng_module, under this name. */
#define LTTNG_MODULE_SYMBOL "gclife_lttng_module_4"

#endif
