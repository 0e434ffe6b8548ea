/*
 * The boundary between libgclife and its LTTng provider, which is a module loaded by dlopen.
 *
 * LTTng-UST starts threads and opens sockets as soon as it is loaded. `gclife record` preloads
 * libgclife into every descendant of the program, and those without libgc must get none of that.
 */
#ifndef GCLIFE_PROVIDER_H
#define GCLIFE_PROVIDER_H

#include "module.h"
#include "packer.h"
#include "site.h"
#include "stack.h"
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

struct provider {
	/* Set by the runtime. */
	struct identity identity;
	void (*at_exit)(void);

	struct switches switches;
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

/* The module's only symbol. */
EXPORT struct provider *gclife_provider_1(void);

#endif
