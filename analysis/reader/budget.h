/*
 * Limits the memory that the reader uses to follow objects. A few bytes of a packed event can stand
 * for a thousand births, so even a small trace could exhaust the memory.
 */
#ifndef GCLIFE_BUDGET_H
#define GCLIFE_BUDGET_H

#include "model/model.h"

/*
 * Returns the limit in bytes. It is the least of: half of the machine's memory, half of the control
 * group's, and a third of what `ulimit -v` and `ulimit -d` allow.
 */
uint64_t budget_limit(void);
/* Fails with the reason if model->tracking_bytes is above the limit. */
bool budget_holds(const struct model *model, GError **error);

#endif
