/* The screen of gclife top: what is alive in a model that is still being filled, and its rates. */
#ifndef GCLIFE_WATCH_H
#define GCLIFE_WATCH_H

#include "symbols/symbols.h"

struct watch *watch_new(struct model *model, symbols_unmangle *unmangle);
void watch_free(struct watch *watch);

/* After each reading, with the time up to which the model knows all. */
void watch_update(struct watch *watch, uint64_t time);
/* Lines, without the title. The rows that do not fit in `most_lines` are summed into one. */
char *watch_text(const struct watch *watch, unsigned most_lines);

#endif
