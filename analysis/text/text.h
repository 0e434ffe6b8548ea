/* Formats numbers, names and tables for a terminal. */
#ifndef GCLIFE_TEXT_H
#define GCLIFE_TEXT_H

#include <glib.h>
#include <stdint.h>

/*
 * A formatted number. It is returned by value, so one printf can use several: `text_count(n).text`.
 */
struct figure {
	char text[40];
};

struct figure text_count(double count);
struct figure text_bytes(double bytes);
struct figure text_time(uint64_t nanoseconds);
/* Shows 0% or 100% only for a share that is exactly that. */
struct figure text_share(double part, double whole);

/* Appends a name from a trace, escaping control characters so that the terminal ignores them. */
void text_append_name(GString *text, const char *name);
/* Appends JSON text, escaping the control characters that JSON itself allows unescaped. */
void text_append_json(GString *text, const char *json, size_t length);
/* Appends an argument of a command, quoted for the shell if it needs to be. */
void text_append_argument(GString *text, const char *argument);
/* Appends a sentence as lines that fit a terminal. */
void text_append_paragraph(GString *text, const char *lead, const char *sentence);

/* Cells are added row by row. Each column is right-aligned but the last, which holds the names. */
struct table {
	unsigned columns;
	GPtrArray *cells;
};

struct table table_new(const char *const *headings);
void table_add(struct table *table, const char *cell);
/* Appends the table and frees its cells. */
void table_finish(struct table *table, GString *text);

#endif
