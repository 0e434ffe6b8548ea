/* Narrows a snapshot to the objects that were born in one stretch of the run. */
#ifndef GCLIFE_GENERATION_H
#define GCLIFE_GENERATION_H

#include "snapshots.h"

/*
 * Returns a view of the snapshot with the same graph, in which only the objects with ids in
 * [first_id, end_id) are counted. Pass it to why_new() as `choice->only`. The snapshot must outlast
 * the view. Objects whose ids are not known count as the oldest.
 */
struct snapshot *generation_new(const struct snapshot *snapshot, uint64_t first_id,
                                uint64_t end_id);
void generation_free(struct snapshot *generation);

#endif
