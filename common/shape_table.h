/*
 * The format in which the rewriter stores the shapes of a C file's types, in a section of the
 * program, for `gclife why`. The C compiler computes the sizes and offsets, so no debug information
 * is needed. misc/crystal/gclife_shapes.cr writes the same format, with a table for each type.
 *
 * The section has a table for each file, perhaps with zeros between them. A table is a head, its
 * rows, and then its null-terminated strings. A name is an offset into the strings, and offset 0 is
 * the empty name. A shape is the index of a row, and row 0 is the unknown shape.
 */
#ifndef GCLIFE_SHAPE_TABLE_H
#define GCLIFE_SHAPE_TABLE_H

#include <stdint.h>

#define SHAPE_SECTION "gclife_shapes"
enum { SHAPE_MAGIC = 0x67636c31 };

struct shape_head {
	uint32_t magic, rows, text_bytes;
};

/* Values are only ever added. Each comment lists the members of the row that its kind uses. */
enum row_kind {
	ROW_UNKNOWN,
	ROW_NUMBER,    /* anything that is no pointer; `offset` is its form, and `size` may be 0 */
	ROW_POINTER,   /* shape */
	ROW_ARRAY,     /* shape and size of an element */
	ROW_RECORD,    /* name, size */
	ROW_ELSEWHERE, /* name of a record that this file does not define */
	ROW_FIELD,     /* name, owner, offset, size, shape. One without a name only holds others */
	ROW_VARIABLE,  /* name, size, shape */
	ROW_TYPE,  /* name as in a trace, shape; `owner` names its site, `offset` is its extent */
	ROW_CLASS, /* name, size of an instance; `offset` is the id that an instance begins with */
};

/* How the bits of a number are read. */
enum number_form { NUMBER_UNKNOWN, NUMBER_SIGNED, NUMBER_UNSIGNED, NUMBER_FLOATING };

/*
 * How many instances of its type an object holds. A single instance may be followed by other data.
 */
enum extent { EXTENT_ONE, EXTENT_MANY, EXTENT_UNKNOWN };

/* A ROW_TYPE's site is "file:line", followed by a space and the type's source mark if it has one.
 * Where the type is the same at every site, it is only the mark, or is empty. */
struct shape_row {
	uint32_t kind, name, owner, offset, size, shape;
};

#endif
