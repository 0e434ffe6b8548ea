/*
 * Writes the events that describe a heap's roots and stacks, and the one that says that collection
 * is turned off. They are those that the runtime writes for an inventory.
 */
#ifndef GCLIFE_OUTSIDE_OVERHEADS_H
#define GCLIFE_OUTSIDE_OVERHEADS_H

#include "ctf_writer.h"
#include "types/types.h"

void overheads_write(struct ctf_writer *writer, const struct typing_input *input);

#endif
