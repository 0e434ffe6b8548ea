/*
 * A process as the outside reader sees it: its mappings, its threads and its bytes. The process is
 * either running (running.h) or in a core file (core_file.h). Nothing that is read from it is
 * trusted, since its heap may be damaged.
 */
#ifndef GCLIFE_IMAGE_H
#define GCLIFE_IMAGE_H

#include "model/model.h"
#include "range_sets.h"
#include "registers.h"

#include <stdbool.h>

struct mapping {
	struct range range;
	uint64_t offset;        /* in the file */
	const char *path;       /* as the process sees it; empty for anonymous memory */
	uint64_t device, inode; /* 0 in a core file */
	bool is_readable, is_writable, is_executable, is_shared;
	bool is_break; /* brk() made it; always false in a core file */
};

struct image_thread {
	uint32_t id; /* in the process's own pid namespace */
	char name[16];
	struct registers registers;
	/* Stopping it would have cut a transfer short, so only its stack pointer is known. */
	bool was_left_running;
};

struct image {
	pid_t pid;             /* as the user knows it */
	pid_t own_pid;         /* in its own pid namespace */
	char *title;           /* "process 7" or the core file's name, for messages */
	uintptr_t entry;       /* the entry point, which lies in the executable */
	uintptr_t first_stack; /* an address in the stack with which the process began */
	GArray *mappings;      /* sorted by address */
	GArray *threads;
	GStringChunk *texts;
	bool is_core;

	/* Returns how many of the first bytes it could copy. Any thread may call it. */
	size_t (*read)(const struct image *image, uintptr_t address, void *into, size_t size);
	/* Appends the parts of a range within one mapping that the process may have written to. */
	void (*list_used)(const struct image *image, struct range range, GArray *ranges);
	void (*close)(struct image *image);
	void *source;
};

struct image *image_new(void);
/* Accepts null. */
void image_free(struct image *image);

/* Returns null if the address is not mapped. */
const struct mapping *image_mapping(const struct image *image, uintptr_t address);
/* Takes `entry` and `first_stack` from the process's auxiliary vector. */
void image_take_auxiliary(struct image *image, const void *bytes, size_t size);
/* Appends the parts of a range that are readable, but for large parts that were never written. */
void image_clip(const struct image *image, struct range range, GArray *ranges);

static inline bool image_read(const struct image *image, uintptr_t address, void *into, size_t size)
{
	return image->read(image, address, into, size) == size;
}

/* Returns 0 if the word is unreadable. */
static inline uintptr_t image_word(const struct image *image, uintptr_t address)
{
	uintptr_t word;
	return image_read(image, address, &word, sizeof word) ? word : 0;
}

/* Receives consecutive words of the process, the first of which lies at `address`. */
typedef void words_visitor(uintptr_t address, const uintptr_t *words, size_t count, void *data);
/* Reads a range piece by piece, without keeping it. Pieces overlap by `overlap` words. */
void image_visit(const struct image *image, struct range range, size_t overlap,
                 words_visitor *visit, void *data);

#endif
