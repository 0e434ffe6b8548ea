/* Formats numbers, names and tables for a terminal. */
#ifndef GCLIFE_TEXT_H
#define GCLIFE_TEXT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/*
 * A formatted number. It is returned by value, so one printf can use several: `text_count(n).text`.
 */
struct figure {
	char text[40];
};

struct figure text_count(double count);
/* Returns the ending of a noun that follows the count: "s", or nothing if the count is shown as 1.
 */
const char *text_plural(double count);
struct figure text_bytes(double bytes);
struct figure text_time(uint64_t nanoseconds);
/* Shows 0% or 100% only for a share that is exactly that. */
struct figure text_share(double part, double whole);

unsigned text_count_lines(const char *text);

/* Appends a name from a trace, escaping control characters so that the terminal ignores them. */
void text_append_name(GString *text, const char *name);
/* Appends JSON text, escaping the control characters that JSON itself allows unescaped. */
void text_append_json(GString *text, const char *json, size_t length);
/* Appends an argument of a command, quoted for the shell if it needs to be. */
void text_append_argument(GString *text, const char *argument);

/*
 * Fitting text to a terminal. A view writes whole names on lines of any length, and uses paragraphs
 * and tables where it can. The command passes the result through text_fit() as it prints it.
 */

/* Sets the width of the terminal that the text is for. With 0, as at first, it is for a pipe. */
void text_set_width(unsigned columns);
unsigned text_width(void);

/* Appends a sentence as lines, the first of which begins with `lead`. */
void text_append_paragraph(GString *text, const char *lead, const char *sentence);
/* Appends a line of shell. On a terminal a long one is continued with backslashes. */
void text_append_command(GString *text, const char *lead, const char *command);

/*
 * On a terminal, simplifies the names in the text and breaks each line that is too wide. A line
 * continues under its last column, which is what follows a run of spaces. A line that begins with
 * `$ ` is a command. A name is cut only if it is too wide for a line of its own; short_names.h says
 * how. Text for a pipe is left as it is.
 */
void text_fit(GString *text);
/* The same for a message, in which no word is changed, since it may be a path or an argument. */
void text_fit_message(GString *text);

/*
 * Cells are added row by row. Each column is right-aligned but the last, which holds the names.
 *
 * If a terminal is too narrow, the headings take two lines, and a name that does not fit beside its
 * figures goes below them. If even the figures do not fit, they are divided among several tables,
 * each with the names. A heading that is repeated, such as "change", stays with the column before.
 */
struct table {
	unsigned columns;
	GPtrArray *cells;
	GStringChunk *texts; /* holds the cells, of which there may be millions */
	unsigned seam;       /* the column before which the figures are best divided, or 0 */
	/* For a full screen: each row gets one line, so names are cut and the last figures dropped.
	 */
	bool is_compact;
};

struct table table_new(const char *const *headings);
void table_add(struct table *table, const char *cell);
/* Appends the table and frees its cells. */
void table_finish(struct table *table, GString *text);

#endif
