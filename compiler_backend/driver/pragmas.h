/* The pragmas in preprocessed text. */
#ifndef GCLIFE_PRAGMAS_H
#define GCLIFE_PRAGMAS_H

#include <glib.h>
#include <stdbool.h>

/* Whether there is one whose effect on the code could depend on macros, or theirs on it. */
bool pragmas_affect_code(const char *text);

/*
 * Takes the output of -E -dD, and keeps only the definitions that those pragmas use. Every line
 * keeps its number.
 */
GString *pragmas_keep_macros(const char *text);

#endif
