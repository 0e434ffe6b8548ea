/* The part of the LTTng provider that writes calls and their kin. Needs the records lock. */
#ifndef GCLIFE_CALL_PROVIDER_H
#define GCLIFE_CALL_PROVIDER_H

#include "function.h"
#include "packer.h"

/* How many of each were written, for the reader to check. */
struct calls_end {
	uint32_t flags;
	uint64_t packets, events, totals, lost;
};

struct call_provider {
	/* Each is non-zero while a running session has that event enabled. They need no lock. */
	const volatile int *packed, *plain, *meta, *has_totals;
	bool (*takes)(enum gclife_point point);

	void (*function)(const struct function *function);
	void (*breakpoint)(const char *action, const char *kind, const char *pattern, long matched);
	void (*calls)(uint32_t thread, const struct packet *packet);
	void (*call)(const struct gclife_call *call, const struct usage *usage, const char *values);
	void (*totals)(const struct function *function, uint32_t thread,
	               const struct totals *totals);
	void (*last)(uint32_t thread, const struct usage *usage);
	void (*event)(const struct gclife_event *event);
	void (*end)(const struct calls_end *end);
};

#endif
