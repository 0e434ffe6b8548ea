/* The recorder's side of format/ring.h: it creates the file, and reads it without trusting it. */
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

/*
 * Returns null and sets errno on failure. If the ring has no slots, processes use it only to count
 * their objects. With `blocks`, a process waits when its slot is full.
 */
struct ring_file *ring_file_create(uint64_t token, bool has_slots, bool blocks);
/* Unmaps and removes the file, which may be null. */
void ring_file_free(struct ring_file *file);
/* Removes the file with this token, which a killed recorder has left behind. */
void ring_file_remove(uint64_t token);

/* Returns why processes were missed, as flags of enum wire_recording_end. `file` may be null. */
uint32_t ring_file_missed(const struct ring_file *file);

/* Copies bytes from the file, with zeros past its end. Unlike a mapping, it allocates no pages. */
void ring_file_read(const struct ring_file *file, int64_t offset, void *bytes, size_t size);
void ring_file_write(const struct ring_file *file, int64_t offset, const void *bytes, size_t size);
/*
 * Each thread that uses a mapping of the file must call this. If someone truncates the file, the
 * thread then reads zeros instead of dying of SIGBUS.
 */
void ring_file_survive_truncation(void);

#endif
