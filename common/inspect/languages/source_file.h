/*
 * Turns an offset in a source file into a line, for the languages that keep only offsets. The file
 * is read through the target, so it may be missing, or may have changed since the program read it.
 */
#ifndef GCLIFE_INSPECT_SOURCE_FILE_H
#define GCLIFE_INSPECT_SOURCE_FILE_H

#include "frames.h"

/* Returns the size of a regular file, or TARGET_NO_FILE. */
size_t source_file_size(const struct reader *reader, const char *path);
/*
 * Returns the line, from 1, of an offset in a file of that size, or 0 on failure. The path must be
 * interned. Each file is read once.
 */
uint32_t source_file_line(struct reader *reader, const char *path, size_t size, size_t offset);
/* The same for a text that lies at an address in the target. */
uint32_t source_text_line(const struct reader *reader, uintptr_t text, size_t offset);

/* Returns a field's name of the form "[what function at file:line]", with the parts that exist. */
const char *source_label(const struct reader *reader, const char *what,
                         const struct source_place *place);

#endif
