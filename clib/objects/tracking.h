/* Whether objects are followed, and how many could not be. All of it is safe anywhere. */
#ifndef GCLIFE_TRACKING_H
#define GCLIFE_TRACKING_H

#include "base/runtime.h"

/* The kinds of event that they are followed for, or 0. The output may be closed all the same. */
unsigned tracking_kinds(void);
void tracking_set_kinds(unsigned kinds);

/* The cause is one of WIRE_END_LOST_*. */
void tracking_lose(uint64_t count, uint32_t cause);
uint32_t tracking_causes_of_loss(void);
uint64_t tracking_lost(void);
void tracking_forget_losses(void);

#endif
