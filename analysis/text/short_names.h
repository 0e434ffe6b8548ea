/*
 * Shortens names for a terminal, and recognises a name that a user has pasted in its short form.
 * Every function here takes valid UTF-8, but for the `given` of name_is_shown_as().
 */
#ifndef GCLIFE_SHORT_NAMES_H
#define GCLIFE_SHORT_NAMES_H

#include <stdbool.h>
#include <stddef.h>

/* Returns how many columns the text takes on a terminal. */
size_t text_columns(const char *text);
/* Returns the length in bytes of the longest start of the text that fits in `columns`. */
size_t text_bytes_within(const char *text, size_t columns);

/*
 * Returns a new string in which the types of C++'s standard library are spelt as programmers write
 * them: without inline namespaces and default template arguments, and with `std::string`.
 */
char *name_simplified(const char *text);

/*
 * Returns a new string of at most `columns` columns. If the name is wider, a mark such as
 * `...#3fa2...` replaces its middle. The mark has a hash of what it hides, so that different names
 * stay different.
 */
char *name_cut(const char *name, size_t columns);
bool name_is_cut(const char *name);

/*
 * Returns whether `given` is `name` as a terminal may have shown it: simplified, cut, or broken
 * over lines.
 */
bool name_is_shown_as(const char *given, const char *name);

#endif
