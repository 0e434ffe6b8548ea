/*
 * Takes the snapshots of `gclife top`, at an interval that bounds their cost. Each is taken by a
 * helper process, so the screen stays live meanwhile, and the memory is given back afterwards.
 */
#ifndef GCLIFE_GLIMPSER_H
#define GCLIFE_GLIMPSER_H

#include "report/glimpse.h"

/* Begin with all fields zero but `pid`. Times are from g_get_monotonic_time(). */
struct glimpser {
	pid_t pid;
	GVariant *first, *latest; /* null until a snapshot has succeeded */
	char *failure;            /* why the latest attempt failed, or null */
	gint64 taken_at, due;
	pid_t helper; /* 0 unless a snapshot is being taken */
	gint64 helper_began;
	char *folder;
};

/*
 * Collects a finished snapshot, and begins one if it is due. The objects that the runtime tracks
 * are left out from `first_id` on; with 0, no object is. Returns true if one was collected.
 */
bool glimpser_step(struct glimpser *glimpser, uint64_t first_id);
void glimpser_clear(struct glimpser *glimpser);

/* The helper is gclife itself. When it is run under this name, main() calls the function below. */
#define GLIMPSER_PROGRAM "gclife-glimpse"
int glimpser_program(char **arguments);

#endif
