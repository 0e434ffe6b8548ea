/*
 * The frames that name a site, the innermost first. A deep stack has many more, but few of them
 * bear on the site's name or its type.
 */
#ifndef GCLIFE_SITE_LOCATIONS_H
#define GCLIFE_SITE_LOCATIONS_H

#include "symbols/symbols.h"

/* The location of the lowest rank names a site. Among equals, that is the innermost. */
int location_rank(const struct location *location);

/* Which frames of site_stack_or_callers() bear on a site. The innermost has the depth 1. */
struct naming_depths {
	unsigned leading;   /* all the frames up to this one */
	unsigned own;       /* the frame that gives the name, or 0 */
	unsigned allocator; /* the outermost that --allocator matches, or 0 */
};

struct naming_depths site_naming_depths(struct symbols *symbols, const struct site *site);

/* The frame that another one called is needed too, because it can correct the caller's line. */
static inline bool naming_depths_have(struct naming_depths depths, unsigned depth)
{
	return depth <= depths.leading || depths.own - depth <= 1 || depths.allocator - depth <= 1;
}

static inline unsigned naming_depths_last(struct naming_depths depths)
{
	return MAX(depths.leading, depths.own);
}

/* Returns those frames as an array of struct frame, after the call to libgc if they lack it. */
GArray *site_frames(struct symbols *symbols, const struct site *site);
/* Returns the same as an array of struct location. */
GArray *site_locations(struct symbols *symbols, const struct site *site);
/* Returns whether --focus matches any frame of the site's whole stack. */
bool site_has_frame_in_focus(struct symbols *symbols, const struct site *site);

/* Returns the frame before one in a result of site_frames(), or a frame without a module. */
static inline struct frame frame_called(const GArray *frames, const struct frame *caller)
{
	return caller == (const void *)frames->data ? (struct frame){0} : caller[-1];
}

#endif
