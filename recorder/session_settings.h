/* What an LTTng session records, and where it puts the trace. */
#ifndef GCLIFE_SESSION_SETTINGS_H
#define GCLIFE_SESSION_SETTINGS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct session_settings {
	char *output;     /* the trace's folder, or null to make up a name */
	char *relay;      /* HOST[:PORT:PORT] of an lttng-relayd, or null */
	gboolean plain;   /* write an event for each birth and death */
	gboolean discard; /* drop events rather than make the program wait */
	gboolean heap;    /* snapshots of the heap are expected */
	gboolean values;  /* they will have objects' contents, so the trace must be private */
	uint64_t flight, rotate; /* keep only so many bytes, in memory or on disk; or 0 */
	bool watched;            /* `gclife top` reads this flight recorder as it runs */
	bool counts_live;        /* count the live objects as the program runs; see live_view.h */
	GArray *contexts;        /* from contexts_read() */
};

#endif
