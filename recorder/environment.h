/* The settings of `gclife record`, and the environment that passes them to the runtime. */
#ifndef GCLIFE_ENVIRONMENT_H
#define GCLIFE_ENVIRONMENT_H

#include "program.h"
#include "session_settings.h"

/* Breakpoints that count, time and trace, in the order of their bits in enum gclife_kind. */
enum { RECORD_PATTERN_KINDS = 3 };

struct record_settings {
	const struct session_settings *session;
	char *deaths; /* "marks", "finalizer", or null for the default */
	gboolean hidden_pointers, stacks;
	uint64_t collect_every, sample;       /* bytes, or 0 */
	GStrv patterns[RECORD_PATTERN_KINDS]; /* null for a kind that has none */
	GStrv command;
};

/*
 * Returns our environment with the variables that the traced program needs, or null if the runtime
 * is not installed. `ring` is the ring's descriptor, or -1. It also inspects the command's
 * executable, and describes it in `program`.
 */
GStrv record_environment(const struct record_settings *settings, uint64_t token, int ring,
                         const char *scratch, struct program *program, GError **error);

#endif
