/* The options that describe a session, which record and attach share. */
#ifndef GCLIFE_SESSION_OPTIONS_H
#define GCLIFE_SESSION_OPTIONS_H

#include "recorder/session_settings.h"

struct session_options {
	struct session_settings settings;
	gboolean quiet;
	char *listen; /* the address, or null */
	/* These hold the options as typed, until session_options_check() converts them. */
	char *flight, *rotate;
	GStrv contexts;
};

/* clang-format off */
#define SESSION_OPTIONS(given) \
	{"output", 'o', 0, G_OPTION_ARG_FILENAME, &(given)->settings.output, \
	 "Write the trace to DIR, which must be new or empty", "DIR"}, \
	{"quiet", 'q', 0, G_OPTION_ARG_NONE, &(given)->quiet, "Print no summary", NULL}, \
	{"plain", 0, 0, G_OPTION_ARG_NONE, &(given)->settings.plain, \
	 "Write an event for each birth and death, which babeltrace can print", NULL}, \
	{"context", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(given)->contexts, \
	 "Add one of LTTng's contexts, such as vtid, to each event", "NAME"}, \
	{"discard", 0, 0, G_OPTION_ARG_NONE, &(given)->settings.discard, \
	 "Never make the program wait; drop and count events instead", NULL}, \
	{"flight", 0, 0, G_OPTION_ARG_FILENAME, &(given)->flight, \
	 "Keep only the last BYTES, in memory, for 'gclife dump'", "BYTES"}, \
	{"rotate", 0, 0, G_OPTION_ARG_FILENAME, &(given)->rotate, \
	 "Keep only the last BYTES on disk", "BYTES"}, \
	{"listen", 0, 0, G_OPTION_ARG_FILENAME, &(given)->listen, \
	 "Serve /metrics and /debug/pprof/heap, on loopback unless HOST is given", "[HOST:]PORT"}, \
	{"relay", 0, 0, G_OPTION_ARG_FILENAME, &(given)->settings.relay, \
	 "Send the trace to lttng-relayd", "HOST[:PORT:PORT]"}
#define NO_SNAPSHOT_OPTION(flag) \
	{"no-snapshot", 0, 0, G_OPTION_ARG_NONE, flag, \
	 "Never stop the process; leave out the objects that it already has", NULL}
/* clang-format on */

/* Checks the parsed options, and completes `settings` from them. */
bool session_options_check(struct session_options *given, GError **error);

#endif
