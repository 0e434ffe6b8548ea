/* The part of gclife diff that compares snapshots of the heap. */
#ifndef GCLIFE_DIFF_SNAPSHOTS_H
#define GCLIFE_DIFF_SNAPSHOTS_H

#include "view_options.h"

struct diff_choices {
	gboolean json;
	int top;
	char *by, *snapshots; /* each may be null */
};

/* Returns whether the options ask for snapshots, and not for the totals of two runs. */
bool diff_is_of_snapshots(const struct diff_choices *choices);
/* Returns the text to print, or null after an error. The view must have been checked. */
char *diff_snapshots(char **folders, const struct diff_choices *choices, struct view_options *view,
                     GError **error);

#endif
