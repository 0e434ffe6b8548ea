/*
 * Twins are sites whose stacks differ only in frames that do not name them. They have the same
 * type and names, so those are worked out for the first of them only.
 */
#ifndef GCLIFE_TWINS_H
#define GCLIFE_TWINS_H

#include "symbols/symbols.h"

/* What has been worked out for a set of twins. It begins as zeros. */
struct twins {
	const char *type;
	const struct site_names *names;
	enum site_focus focus; /* as far as it does not depend on the stack */
};

/* The result lasts as long as the model. It is null if the site must be named on its own. */
struct twins *twins_of(struct symbols *symbols, const struct site *site);

#endif
