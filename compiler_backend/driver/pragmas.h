/* Handles the pragmas that remain in preprocessed text. */
#ifndef GCLIFE_PRAGMAS_H
#define GCLIFE_PRAGMAS_H

#include <glib.h>
#include <stdbool.h>

/* Whether the text has a pragma that might use macros, or change them. */
bool pragmas_affect_code(const char *text);

/* Takes the output of -E -dD, and blanks each #define that those pragmas do not use. */
GString *pragmas_keep_macros(const char *text);

#endif
