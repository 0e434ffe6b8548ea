/*
 * The way into the module that turns records into LTTng's events. It is loaded by dlopen, since
 * LTTng-UST starts threads and opens sockets as it loads: by the recorder, or by a program that a
 * session daemon may want.
 */
#ifndef GCLIFE_MODULE_H
#define GCLIFE_MODULE_H

#include "meter.h"
#include "packer.h"

#include <signal.h>

/* One process in the trace. Set the first two, and write its start. */
struct emitter {
	uint64_t recording; /* for the session's filter; it is not written */
	uint64_t process;   /* random: a pid may be reused, within one trace too */
	uint64_t time;      /* of the record, if that is not now */
	uint64_t check;     /* the sum of the packed events' words */
	struct packer packer;
};

enum closing {
	CLOSING_ALLOWED,
	CLOSING_REFUSED, /* the program would close one of LTTng's */
	CLOSING_FEIGNED, /* LTTng would close one that it has lost, and aborts if that fails */
};

/* The descriptors that are LTTng's or ours. All but `keep` and `vacate` are safe anywhere. */
struct descriptors {
	int (*keep)(int descriptor); /* gives its new number */
	void (*release)(int descriptor);
	enum closing (*closing_of)(int descriptor);
	int (*next)(int first);         /* -1 after the last */
	bool (*vacate)(int descriptor); /* false if LTTng would not let go of it */
	/* Between these LTTng opens none, so the program may close or take any that is not listed.
	 */
	void (*begin_change)(void);
	void (*end_change)(void);
};

struct lttng_module {
	/* Set by whoever has loaded it. */
	struct meter *meter; /* null except under `gclife record` */

	/* By kind: non-zero while a running session has that event enabled. */
	const volatile int *switches[RECORD_KINDS];
	bool (*has_consumer)(void);
	bool (*asks_to_detach)(void);
	/* For one thread at a time. Of a start, it says whether a session's filter let it through.
	 */
	bool (*write)(struct emitter *emitter, const struct record *record);
	/* Shows a reader that records are missing here. */
	void (*lose)(struct emitter *emitter);

	const struct descriptors *descriptors;
	void (*before_fork)(sigset_t *saved);
	void (*after_fork_parent)(sigset_t *saved);
	void (*after_fork_child)(sigset_t *saved);
};

/* The name of the module's one variable of that type. */
#define LTTNG_MODULE_SYMBOL "gclife_lttng_module_4"

#endif
