/* Finds the words that point into the blocks which libgc has black-listed and given up. */
#ifndef GCLIFE_FALSE_POINTERS_H
#define GCLIFE_FALSE_POINTERS_H

#include "base/collection_figures.h"

/*
 * Searches the roots and the scanned objects, if many blocks are lost and their number has grown.
 * Call it when the marks are final, with libgc's lock and the records lock.
 */
void false_pointers_report(const struct collection *collection);

#endif
