/* How the bound of --rotate or --flight is divided among the parts of a recording. */
#ifndef GCLIFE_BOUND_H
#define GCLIFE_BOUND_H

#include "session_settings.h"

/* In bytes. Without a bound, all are 0. */
struct shares {
	uint64_t events;               /* for LTTng's rotated files */
	uint64_t names;                /* for its channel of names; 0 for the usual size */
	uint64_t summaries, snapshots; /* see keeper.h; 0 if there is no keeper */
	uint64_t name_files;           /* see symbols/names_file.h */
};

static inline uint64_t bound_of(const struct session_settings *settings)
{
	return settings->flight ? settings->flight : settings->rotate;
}

/*
 * `taken` is what earlier runs have left in the folder. A flight recorder's bound is that of
 * LTTng's buffers, so its other parts come on top. Without --heap, snapshots are rare.
 */
static inline struct shares bound_shares(const struct session_settings *settings, bool has_keeper,
                                         uint64_t taken)
{
	const uint64_t room = bound_of(settings) - taken, part = room / 16,
	               snapshots = (settings->heap ? 6 : 1) * part;
	if (!has_keeper)
		return (struct shares){.events = room - (settings->relay ? 0 : part),
		                       .name_files = part};
	/* One part is left for the metadata, the indexes and the file of names. */
	return (struct shares){room - 5 * part - snapshots, 2 * part, 2 * part, snapshots, part};
}

#endif
