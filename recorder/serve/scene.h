/* What the server shows: the recorded processes as they are now, and what their figures lack. */
#ifndef GCLIFE_SERVE_SCENE_H
#define GCLIFE_SERVE_SCENE_H

#include "format/memory_sample.h"
#include "recorder/live_view.h"
#include "symbols/symbols.h"

/* The reasons for which figures can be partial or estimated. */
enum caveat {
	CAVEAT_LOST_RECORDS,
	CAVEAT_MISSED_PROCESS,
	CAVEAT_DISK_FULL,
	CAVEAT_NO_COLLECTION,
	CAVEAT_NO_OLDER_OBJECTS,
	CAVEAT_UNDIVIDED_MEMORY,
	CAVEAT_SAMPLED, /* this one and those after it make the figures estimates */
	CAVEAT_OLDER_SNAPSHOT,
	CAVEATS
};

extern const struct caveat_text {
	const char *reason;   /* the value of a metric's label */
	const char *sentence; /* for a profile; null if it does not concern objects */
} caveat_texts[CAVEATS];

struct scene {
	/* Of struct live_process. One that has ended is in only one scene. */
	const GPtrArray *processes;
	/* The objects from before the recording, as struct glimpsed_type; may be null. */
	const GArray *older;
	bool caveats[CAVEATS];
	bool has_memory;
	uint64_t memory[MEMORY_PARTS];
	uint64_t sample; /* the most bytes between sampled objects, or 0 */
};

/* Adds a process's resident memory. */
void scene_add_memory(struct scene *scene, const struct memory_sample *sample);
/* Adds the caveats, the memory and the sample that the processes themselves show. */
void scene_complete(struct scene *scene);
/* Returns the process's symbols, which are kept in its `data`. */
struct symbols *scene_symbols(struct live_process *process);

#endif
