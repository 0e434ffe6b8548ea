/*
 * Numbers the places in the source of an interpreted language, and writes each to the trace once.
 * In a stack, a place stands where a return address would; see WIRE_FRAME_PLACE. These functions
 * need the records lock.
 */
#ifndef GCLIFE_PLACE_H
#define GCLIFE_PLACE_H

#include "base/runtime.h"
#include "inspect/languages/frames.h"

/* Returns the id of a place, which starts at 1. Returns 0 if memory ran out. */
uint32_t place_number(const struct source_place *source);
/* Returns `file:line`, or else the function's name. The text is never freed. */
const char *place_label(uint32_t id);

#endif
