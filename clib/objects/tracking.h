/* Whether objects are followed, and how many could not be. All of it is safe anywhere. */
#ifndef GCLIFE_TRACKING_H
#define GCLIFE_TRACKING_H

#include "base/runtime.h"

/* The kinds of event that they are followed for, or 0. The output may be closed all the same. */
unsigned tracking_kinds(void);
void tracking_set_kinds(unsigned kinds);

void tracking_lose(uint64_t count);
uint64_t tracking_lost(void);
void tracking_forget_losses(void);

#endif
