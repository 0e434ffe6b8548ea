/*
 * The census before an exec. That may fail, so here the census must be one that can be undone:
 * libgc's settings are saved, and every object must be known, so that none is reclaimed.
 */
#ifndef GCLIFE_REHEARSAL_H
#define GCLIFE_REHEARSAL_H

#include "runtime.h"

/* Saves the settings. False if a census could not be undone. Hold no lock for either. */
bool rehearsal_begin(void);
void rehearsal_undo(void);

#endif
