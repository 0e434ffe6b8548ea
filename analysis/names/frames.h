/* Names the frames of a site, and tells apart functions that share a name. */
#ifndef GCLIFE_FRAMES_H
#define GCLIFE_FRAMES_H

#include "homonyms.h"
#include "symbols/symbols.h"
#include "units.h"

/* One function at a return address. With inlining, an address has several. */
struct named_frame {
	struct location location;
	struct unit_address code;
	unsigned depth; /* among the locations of its address, from 0 for the innermost */
	/* Only frames_of_stack() sets these. The label is `function (file:line)`. */
	const char *label, *function;
};

/* Labels are always distinct. `function` is distinct only with FRAMES_BY_FUNCTION. */
enum frame_naming { FRAMES_BY_LABEL, FRAMES_BY_FUNCTION };

/* Appends `function (file:line)`, without the file's folders. */
void location_append(GString *text, const struct location *location);
/* Returns the same text as a name. With `as_place` it is `file:line`, if the file is known. */
struct plain_name location_name(struct model *model, const struct location *location,
                                bool as_place);
/* Finds the home of a frame's name. Returns false if it has none. */
bool frame_home(const struct named_frame *frame, struct home *home);

/* Returns site_locations() as struct named_frame, with `label` and `function` null. */
GArray *frames_of_site(struct symbols *symbols, const struct site *site);
/* Returns all the frames of a site's stack, the innermost first. */
GArray *frames_of_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming);

#endif
