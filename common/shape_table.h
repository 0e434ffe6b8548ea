/*
 * The shapes of a C file's types, which the rewriter puts in a section of the program for
 * `gclife why`. The C compiler works out the numbers, so they need no debug information.
 * misc/crystal/gclife_shapes.cr writes the same for Crystal, with a table for each type.
 *
 * The section has a table for each file, perhaps with zeros between. A table is a head, its rows,
 * and its texts, each with a null after it. A name is an offset among the texts, and 0 is the empty
 * one. A shape is the number of a row, and row 0 is the shape that is not known.
 */
#ifndef GCLIFE_SHAPE_TABLE_H
#define GCLIFE_SHAPE_TABLE_H

#include <stdint.h>

#define SHAPE_SECTION "gclife_shapes"
enum { SHAPE_MAGIC = 0x67636c31 };

struct shape_head {
	uint32_t magic, rows, text_bytes;
};

/* Values are only ever added. */
enum row_kind {
	ROW_UNKNOWN,
	ROW_NUMBER,    /* anything that is no pointer */
	ROW_POINTER,   /* shape */
	ROW_ARRAY,     /* shape and size of an element */
	ROW_RECORD,    /* name, size */
	ROW_ELSEWHERE, /* name of a record that this file does not define */
	ROW_FIELD,     /* name, owner, offset, size, shape. One without a name only holds others */
	ROW_VARIABLE,  /* name, size, shape */
	ROW_TYPE, /* name as in a trace, shape; `owner` names its site, `offset` is its extent */
};

/* How many of its type an object is. After one, there may be anything. */
enum extent { EXTENT_ONE, EXTENT_MANY, EXTENT_UNKNOWN };

/* A ROW_TYPE's site is "file:line", followed by a space and the type's source mark if it has one.
 * Where the type is the same at every site, it is only the mark, or is empty. */
struct shape_row {
	uint32_t kind, name, owner, offset, size, shape;
};

#endif
