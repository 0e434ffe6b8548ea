/* Writes a heap profile for pprof: the protocol buffer perftools.profiles.Profile, in gzip. */
#ifndef GCLIFE_PROFILE_H
#define GCLIFE_PROFILE_H

#include "model/measure.h"
#include "names/frames.h"

struct profile_head {
	const char *program;
	uint64_t start, duration; /* nanoseconds; the start is from 1970 */
	uint64_t sample;          /* the bytes between sampled objects, or 0 */
	bool has_peak;            /* the samples also have the type peak_space */
	bool shows_live_first;    /* the default sample type is inuse_space, and not alloc_space */
	char *const *comments;
};

/* The labels of a sample. One that is null or empty is left out. */
struct profile_labels {
	const char *type, *site, *tag;
};

struct profile *profile_new(const struct profile_head *head);
/* `path` is an array of struct named_frame, the outermost first. Its texts must outlive the
 * profile. */
void profile_add(struct profile *profile, const GArray *path, const struct tally *tally,
                 struct profile_labels labels);
/* Replaces the contents of `out` with the profile, and frees the profile. */
void profile_finish(struct profile *profile, GString *out);

#endif
