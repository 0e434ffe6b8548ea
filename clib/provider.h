/*
 * The boundary between libgclife and its LTTng provider, which is a module loaded by dlopen.
 *
 * LTTng-UST starts threads and opens sockets as soon as it is loaded. `gclife record` preloads
 * libgclife into every descendant of the program, and those without libgc must get none of that.
 */
#ifndef GCLIFE_PROVIDER_H
#define GCLIFE_PROVIDER_H

#include "births/site.h"
#include "births/stack.h"
#include "meter.h"
#include "module.h"
#include "packer.h"
#include "wire.h"

#include <signal.h>

enum kind { KIND_PACKED = 1, KIND_PLAIN = 2 };

/* In every event. */
struct identity {
	uint64_t recording; /* for the session's filter; it is not written */
	uint64_t process;   /* random: a pid may be reused, within one trace too */
};

struct process_start {
	uint32_t flags;
	uint64_t first_id;
	uint64_t sample;
	const char *deaths;
	bool accepted; /* set by the provider: a session's filter let the event through */
};

struct process_end {
	uint32_t flags;
	uint64_t born, gone, lost;
	uint64_t check;
};

struct collection {
	uint64_t number; /* within this recording, from 1 */
	uint64_t start, pause, duration;
	uint64_t heap_size, free_bytes;
	bool census;
};

struct object {
	uint64_t id, size;
	const struct site *site;
};

/* Each is non-zero while a running session has that event enabled. */
struct switches {
	const volatile int *packed, *instance, *nit_instance, *process_start;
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

struct provider {
	/* Set by the runtime. */
	struct identity identity;
	void (*at_exit)(void);
	struct meter *meter; /* null except under `gclife record` */

	struct switches switches;
	const struct descriptors *descriptors;
	unsigned (*kinds)(void);
	bool (*asks_to_detach)(void);

	void (*process_start)(struct process_start *start);
	void (*process_end)(const struct process_end *end);
	void (*module)(const struct module *module);
	void (*stack)(const struct stack *stack);
	void (*site)(const struct site *site);
	void (*collection)(const struct collection *collection);
	void (*packed)(const struct packet *packet);
	void (*heap)(uint64_t snapshot, const struct packet *packet);
	void (*instance)(const struct object *object, uint32_t thread, const char *tag);
	void (*destroy)(const struct object *object, enum wire_cause cause);
	void (*resize)(const struct object *object);

	const struct call_provider *calls;

	void (*before_fork)(sigset_t *saved);
	void (*after_fork_parent)(sigset_t *saved);
	void (*after_fork_child)(sigset_t *saved);
};

/* The way into the module. */
EXPORT struct provider *gclife_provider_1(void);

#endif
