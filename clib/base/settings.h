/* The user's choices, which `gclife record` passes in the environment. */
#ifndef GCLIFE_SETTINGS_H
#define GCLIFE_SETTINGS_H

#include "runtime.h"

/* The two kinds of event that can carry objects. */
enum kind { KIND_PACKED = 1, KIND_PLAIN = 2 };

extern HIDDEN struct settings {
	uint64_t recording; /* the token of the `gclife record` that started this process, or 0 */
	bool has_recorder;  /* false if the user has set that token by hand */
	unsigned kinds;     /* the kinds of event that may be written */
	enum { DEATHS_DEFAULT, DEATHS_MARKS, DEATHS_FINALIZER } deaths;
	uint64_t collect_every; /* bytes, or 0 */
	uint64_t sample;        /* bytes, or 0 */
	bool stacks;
	bool finds_hidden_pointers;
	bool has_no_types; /* no types are read from objects */
	bool heap;         /* take snapshots as the heap grows, and at exit */
} settings;

/* Call it once, after environment_start(). */
void settings_read(void);

#endif
