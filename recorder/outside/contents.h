/* Chooses the objects whose contents a snapshot carries with --values, as the runtime does. */
#ifndef GCLIFE_OUTSIDE_CONTENTS_H
#define GCLIFE_OUTSIDE_CONTENTS_H

#include "types/types.h"

/* The writer of the snapshot, which numbers its nodes and fills its packets. */
struct contents_sink {
	void *writer;
	uint32_t nodes;
	uint32_t (*node_of)(const void *writer, uint32_t slot);
	/* Adds one record of HEAP_VALUES. */
	void (*put)(void *writer, const uint8_t *record, size_t length);
};

/* `labels` is an array of struct found_label. */
void contents_write(const struct heap *heap, const GArray *labels, struct contents_sink sink);

#endif
