/*
 * The folder of summaries and snapshots that is kept beside a trace whose oldest events are
 * overwritten; see format/summary_wire.h. Each sort of file has a share of the recording's bound.
 * When a share is used up, the least useful files make way.
 */
#ifndef GCLIFE_KEPT_FILES_H
#define GCLIFE_KEPT_FILES_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct kept_process {
	int32_t pid;
	uint64_t identity;
	uint64_t start_time, end_time; /* the second is 0 while the process runs */
};

struct kept_snapshot {
	uint64_t number;
	uint64_t marked_bytes; /* 0 unless it was taken because the heap grew */
};

/* The folder is created when the first file is written. */
struct kept_files *kept_files_new(const char *folder, uint64_t for_summaries,
                                  uint64_t for_snapshots);
void kept_files_free(struct kept_files *files);

/* Replaces the process's summary in one step, so that a reader always finds a whole one. */
bool kept_files_put_summary(struct kept_files *files, const struct kept_process *process,
                            GBytes *bytes, GError **error);
/* The new snapshot is always kept, even if it is larger than the whole share. */
bool kept_files_put_snapshot(struct kept_files *files, const struct kept_process *process,
                             const struct kept_snapshot *snapshot, GBytes *bytes, GError **error);

#endif
