/*
 * The places in interpreted languages that a trace names. In a stack, a place is a word
 * with WIRE_FRAME_PLACE, whose number is unique in the whole model and not only in its process.
 */
#ifndef GCLIFE_PLACES_H
#define GCLIFE_PLACES_H

#include "location.h"
#include "model.h"

/* This comes before the name of a place whose figures are only sampled. */
#define PLACES_ESTIMATE "(estimate) "

void places_add(struct process *process, uint32_t id, const struct location *place);
/* Replaces the process's ids of places in a stack that has just been read. */
void places_adopt(const struct process *process, uint64_t *addresses, size_t depth);
/* Returns false if the frame is a return address. */
bool places_locate(const struct model *model, struct frame frame, struct location *place);

/* Whether the site's frames are places. */
bool site_has_places(const struct site *site);
/* Returns the label that the runtime gives such a site in plain events. */
const char *places_label(const struct site *site);

#endif
