/* The functions and lines of a site's frames, the innermost first. */
#ifndef GCLIFE_SITE_LOCATIONS_H
#define GCLIFE_SITE_LOCATIONS_H

#include "symbols/symbols.h"

/* Returns an array of struct location, for all the site's frames that the trace has. */
GArray *site_locations(struct symbols *symbols, const struct site *site);

/* The return addresses that site_locations() locates, as an array of struct frame. */
GArray *site_frames(const struct site *site);

/* Returns the frame before one in a result of site_frames(), or a frame without a module. */
static inline struct frame frame_called(const GArray *frames, const struct frame *caller)
{
	return caller == (const void *)frames->data ? (struct frame){0} : caller[-1];
}

#endif
