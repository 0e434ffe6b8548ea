/* The user's options, which `gclife record` passes to the runtime in the environment. */
#ifndef GCLIFE_SETTINGS_H
#define GCLIFE_SETTINGS_H

#include "runtime.h"

/* Objects are written in packed events, each of which holds many, or in one plain event each. */
enum kind { KIND_PACKED = 1, KIND_PLAIN = 2 };

extern HIDDEN struct settings {
	uint64_t recording; /* the token of the `gclife record` that started this process, or 0 */
	bool has_recorder;  /* false if there is no token, or the user set it by hand */
	unsigned kinds;     /* the kinds of event that may be written */
	enum { DEATHS_DEFAULT, DEATHS_MARKS, DEATHS_FINALIZER } deaths;
	uint64_t collect_every; /* force a collection after this many bytes; 0 for never */
	uint64_t sample;        /* the sampling interval in bytes; 0 records every object */
	bool stacks;
	bool finds_hidden_pointers;
	bool has_no_types; /* do not read types from the objects' headers */
	bool has_no_lines; /* do not read the frames of interpreted languages */
	bool heap;         /* take snapshots as the heap grows, and at exit */
	/* Snapshots must give their objects' sites, because the trace may lack births. */
	bool heap_has_sites;
	bool values; /* snapshots carry the contents of some objects */
} settings;

/* Fills in `settings`. Call it once, after environment_start(). */
void settings_read(void);

#endif
