/*
 * The live and allocated objects of a recording's processes, by site and tag, while they run.
 *
 * The recorder counts them as the records pass through the ring. So there are none for a process
 * that writes to LTTng itself, as under `gclife attach`, --plain and --context. A follower
 * (load/reader.h) can count those.
 *
 * To use this, set `counts_live` in the session's settings. recorder_start() then makes
 * `recorder->live`, which lasts until recorder_clear().
 */
#ifndef GCLIFE_LIVE_VIEW_H
#define GCLIFE_LIVE_VIEW_H

#include "live_figures.h"
#include "model/model.h"

/* The objects of one site with one tag. The figures are scaled up if the objects were sampled. */
struct live_row {
	struct site *site; /* names/names.h gives its type, its place and its stack */
	const char *tag;   /* from model_text(); empty for objects without a tag */
	double born, born_bytes;
	double live, live_bytes; /* after the latest collection whose deaths have all been read */
};

struct live_process {
	/*
	 * The process has a model of its own, which holds only its start, its modules, its stacks
	 * and its sites. The model and the sites keep their addresses from one update to the next.
	 */
	struct process *process;
	GArray *rows; /* of struct live_row */
	struct live_figures figures;
	/* The next update removes a process that has ended. Its figures here are its last. */
	bool has_ended;

	void *data; /* for the caller; `free_data`, if set, frees it before the model is freed */
	void (*free_data)(void *data);
};

struct live;

/* A recording may have one view. Any thread may use the view, but only one at a time. */
struct live_view *live_view_new(struct live *live);
/* Accepts null. */
void live_view_free(struct live_view *view);
/*
 * Copies the current counts, and returns the view's array of struct live_process. The recording
 * waits only for the copying. The result does not change until the next call.
 */
const GPtrArray *live_view_update(struct live_view *view);

#endif
