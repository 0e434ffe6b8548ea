/*
 * Records whether objects are being tracked, and how many could not be. These functions take no
 * lock, and are safe in a signal handler.
 */
#ifndef GCLIFE_TRACKING_H
#define GCLIFE_TRACKING_H

#include "base/runtime.h"

/*
 * Returns the kinds of event for which objects are tracked, or 0 if tracking is off. The output may
 * be closed even while objects are tracked.
 */
unsigned tracking_kinds(void);
void tracking_set_kinds(unsigned kinds);

/* Counts objects that could not be recorded. `cause` is one of WIRE_END_LOST_*. */
void tracking_lose(uint64_t count, uint32_t cause);
uint32_t tracking_causes_of_loss(void);
uint64_t tracking_lost(void);
void tracking_forget_losses(void);

#endif
