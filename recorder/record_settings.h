/* The options of gclife record, and the environment that passes them to the runtime. */
#ifndef GCLIFE_RECORD_SETTINGS_H
#define GCLIFE_RECORD_SETTINGS_H

#include "program.h"
#include "session_settings.h"

struct record_settings {
	struct session_settings session;
	char *deaths;
	gboolean hidden_pointers, stacks;
	uint64_t collect_every, sample;
	GStrv count, time, calls; /* patterns; null without any */
	GStrv command;
};

bool record_settings_read(struct record_settings *settings, char **arguments, GError **error);
void record_settings_clear(struct record_settings *settings);
/*
 * Our environment, with what the traced program needs added. `ring` is a descriptor, or -1. It also
 * fills in `program`, which describes the command. Null if the runtime is not installed.
 */
GStrv record_environment(const struct record_settings *settings, uint64_t token, int ring,
                         const char *scratch, struct program *program, GError **error);

#endif
