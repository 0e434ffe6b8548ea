/* Breaks a line between its words. This is the part that paragraphs, tables and text_fit() share.
 */
#ifndef GCLIFE_WRAP_H
#define GCLIFE_WRAP_H

#include <glib.h>
#include <stdbool.h>

struct margins {
	size_t indent, width;
	bool cuts; /* a word that is wider than a whole line is cut, instead of overflowing */
	bool keeps_columns; /* text between runs of spaces is not broken if a line can hold it */
};

/*
 * Appends the words to the last line of `text`, continues them on indented lines, and ends the last
 * line. A word that is too wide for the indent starts further left. A name is one word although it
 * has spaces, and so is a number with its unit.
 */
void wrap_words(GString *text, const char *words, struct margins margins);
/* Returns the first word as a new string. The text must not begin with a space. */
char *wrap_first_word(const char *words);

#endif
