/*
 * Bounds the memory in which the reader follows objects. A few bytes of a packed event can stand
 * for a thousand births, so the size of a trace is no bound on that.
 */
#ifndef GCLIFE_BUDGET_H
#define GCLIFE_BUDGET_H

#include "model/model.h"

/*
 * Half of the machine's memory or of the control group's, or a third of what `ulimit -v` and
 * `ulimit -d` allow, whichever is least. It is in bytes.
 */
uint64_t budget_limit(void);
/* Fails with the reason if model->tracking_bytes is above the limit. */
bool budget_holds(const struct model *model, GError **error);

#endif
