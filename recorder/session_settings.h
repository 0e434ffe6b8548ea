/* The options that record and attach share: what the session takes, and where it puts it. */
#ifndef GCLIFE_SESSION_SETTINGS_H
#define GCLIFE_SESSION_SETTINGS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct session_settings {
	char *output, *relay;
	gboolean quiet, plain, discard;
	uint64_t flight, rotate; /* bytes, or 0 */
	gboolean heap;           /* snapshots are expected */
	bool watched;     /* a flight recorder that is read as it runs, so names need no saving */
	GArray *contexts; /* see contexts.h */
	struct {
		char *flight, *rotate;
		GStrv contexts;
	} typed;
};

/* clang-format off */
#define SESSION_OPTIONS(settings) \
	{"output", 'o', 0, G_OPTION_ARG_FILENAME, &(settings)->output, \
	 "Write the trace to DIR, which must be new or empty", "DIR"}, \
	{"quiet", 'q', 0, G_OPTION_ARG_NONE, &(settings)->quiet, "Print no summary", NULL}, \
	{"plain", 0, 0, G_OPTION_ARG_NONE, &(settings)->plain, \
	 "Write an event for each birth and death, which babeltrace can print", NULL}, \
	{"context", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(settings)->typed.contexts, \
	 "Add one of LTTng's contexts, such as vtid, to each event", "NAME"}, \
	{"discard", 0, 0, G_OPTION_ARG_NONE, &(settings)->discard, \
	 "Never make the program wait; drop and count events instead", NULL}, \
	{"flight", 0, 0, G_OPTION_ARG_FILENAME, &(settings)->typed.flight, \
	 "Keep only the last BYTES, in memory, for 'gclife dump'", "BYTES"}, \
	{"rotate", 0, 0, G_OPTION_ARG_FILENAME, &(settings)->typed.rotate, \
	 "Keep only the last BYTES on disk", "BYTES"}, \
	{"relay", 0, 0, G_OPTION_ARG_FILENAME, &(settings)->relay, \
	 "Send the trace to lttng-relayd", "HOST[:PORT:PORT]"}
/* clang-format on */

/* After the options have been parsed. */
bool session_settings_check(struct session_settings *settings, GError **error);
void session_settings_clear(struct session_settings *settings);

/* Takes a size such as 64k. With a null text, it leaves `bytes` alone. */
bool read_bytes(const char *option, const char *text, uint64_t *bytes, GError **error);

#endif
