/* The frames of a site with their names, in which functions of one name are kept apart. */
#ifndef GCLIFE_FRAMES_H
#define GCLIFE_FRAMES_H

#include "homonyms.h"
#include "units.h"

/* One of the locations of a return address. */
struct named_frame {
	struct location location;
	struct unit_address code;
	unsigned depth; /* among the locations of its address, from 0 for the innermost */
	/* frames_of_stack() sets these. The first is `function (file:line)`. */
	const char *label, *function;
};

/* The function's name is enough to tell it from others only if it was asked to be. */
enum frame_naming { FRAMES_BY_LABEL, FRAMES_BY_FUNCTION };

/* `function (file:line)`, with the file's folders left out. */
void location_append(GString *text, const struct location *location);
/* The same as a name. With `as_place` it is `file:line` instead, if the file is known. */
struct plain_name location_name(struct model *model, const struct location *location,
                                bool as_place);
/* The home of that name. */
bool frame_home(struct units *units, const struct named_frame *frame, struct home *home);

/* As site_locations(). Their `label` and `function` are null. */
GArray *frames_of_site(struct symbols *symbols, const struct site *site);
/* Those of its call stack, the innermost first. The whole trace must have been read. */
GArray *frames_of_stack(struct symbols *symbols, const struct site *site, enum frame_naming naming);

#endif
