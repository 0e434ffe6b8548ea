/* The folder that a recording writes to. It is never one that already holds something. */
#ifndef GCLIFE_DESTINATION_H
#define GCLIFE_DESTINATION_H

#include <glib.h>
#include <stdbool.h>

struct destination {
	char *name; /* as the user knows it */
	char *path; /* absolute */
	bool is_new;
};

/* With a null name, makes one up from the time. */
bool destination_claim(struct destination *destination, const char *name, GError **error);
/* If nothing was written, leaves things as they were before the claim and gives true. */
bool destination_drop_if_empty(const struct destination *destination);
void destination_clear(struct destination *destination);

#endif
