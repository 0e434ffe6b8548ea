/*
 * Chooses the plain names of one site, and applies --focus, --hide and --allocator to it. names.c
 * then keeps equal names apart.
 */
#ifndef GCLIFE_NAMINGS_H
#define GCLIFE_NAMINGS_H

#include "frames.h"

/* A name, and the home that tells the named thing from others with that name. */
struct naming {
	struct plain_name name;
	struct home home;
	bool has_home;
};

struct namings {
	struct naming type, site, function;
	const char *inner; /* where libgc itself was called */
};

struct namings namings_of(struct symbols *symbols, struct site *site);
/*
 * Removes from a site's frames the hidden ones, and the outermost allocator with all that it calls.
 * If that allocator is the outermost frame in the trace, it stays.
 */
void namings_prune(const struct site *site, GArray *frames);
/* The value for `interests.is_in_focus`, if the model has a selection. */
bool namings_are_in_focus(struct site *site);

#endif
