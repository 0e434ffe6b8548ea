/*
 * Keeps copies of a process's memory. A running process is stopped while they are made, so the room
 * for them is made ready beforehand, and several threads share the copying.
 */
#ifndef GCLIFE_COPIES_H
#define GCLIFE_COPIES_H

#include "image.h"

struct copies *copies_new(const struct image *image);
/* Accepts null. */
void copies_free(struct copies *copies);

/* Makes room for this many bytes, and has the kernel provide its pages now. */
void copies_prepare(struct copies *copies, size_t size);
/*
 * Returns where the copy of a range will be after the next copies_make(). The range must begin at
 * a whole word. Returns null if there is no memory for it.
 */
const void *copies_order(struct copies *copies, struct range range);
/* Makes the copies that were ordered. What cannot be read is left zero. */
void copies_make(struct copies *copies);

/* The set of ranges that could not be read, although their mappings are readable. */
GArray *copies_unread(const struct copies *copies);
bool copies_lacked_memory(const struct copies *copies);

#endif
