/*
 * Decodes a DWARF line table of version 2 with one sequence, which is what Guile's compiler writes.
 * libdw finds no line in those, and is not available within a traced program.
 */
#ifndef GCLIFE_INSPECT_LINE_TABLE_H
#define GCLIFE_INSPECT_LINE_TABLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct line_row {
	uint32_t offset; /* of the first instruction of this line */
	uint32_t line;
	uint32_t file; /* from 1 */
};

struct line_table {
	struct line_row *rows;
	const char **files; /* they point into the table's bytes */
	size_t row_count, file_count;
};

/*
 * Sets the counts, and fills the arrays unless they are null. So call it once to learn their sizes,
 * and then again. Returns false, with counts of 0, if the bytes are not such a table.
 */
bool line_table_read(const uint8_t *bytes, size_t size, struct line_table *table);
/* Returns the last row that starts at or before the offset, or null. */
const struct line_row *line_table_find(const struct line_table *table, uintptr_t offset);

#endif
