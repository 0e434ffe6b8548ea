/* The screen of `gclife top`: live objects and rates, from a model that is still being filled. */
#ifndef GCLIFE_WATCH_H
#define GCLIFE_WATCH_H

#include "symbols/symbols.h"

struct watch *watch_new(struct model *model, symbols_unmangle *unmangle);
void watch_free(struct watch *watch);

/* Call this after each read of the trace. The model must be complete up to `time`. */
void watch_update(struct watch *watch, uint64_t time);
/* Shows the objects that are older than the watch, from a glimpse (glimpse.h) that was taken at
 * `time`. */
void watch_set_older(struct watch *watch, GVariant *glimpse, gint64 time);
/*
 * Returns the screen without its title. Rows that do not fit in `most_lines` are summed into one.
 */
char *watch_text(const struct watch *watch, unsigned most_lines);

#endif
