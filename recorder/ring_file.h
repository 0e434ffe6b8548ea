/* The recorder's side of trace/ring.h: the file, and reading it without trusting it. */
#ifndef GCLIFE_RING_FILE_H
#define GCLIFE_RING_FILE_H

#include "format/ring.h"

#include <glib.h>

struct ring_file {
	int descriptor;
	uint64_t token;
	uint32_t slots;
	struct ring_head *head;
};

/* Without slots, its processes only count their objects in it. On failure it gives null, and sets
 * errno. */
struct ring_file *ring_file_create(uint64_t token, bool has_slots, bool blocks);
/* It may be null. */
void ring_file_free(struct ring_file *file);
/* Removes that of a recorder that was killed outright. */
void ring_file_remove(uint64_t token);

/* Why processes were missed, as flags of enum wire_recording_end. `file` may be null. */
uint32_t ring_file_missed(const struct ring_file *file);

/* What is not there reads as zeros. Unlike a mapping, this makes no new pages. */
void ring_file_read(const struct ring_file *file, int64_t offset, void *bytes, size_t size);
/* For a thread that uses a mapping of it: if the file is cut short, that turns into zeros. */
void ring_file_survive_truncation(void);

#endif
