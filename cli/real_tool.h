/* The programs that gclife stands in for. */
#ifndef GCLIFE_REAL_TOOL_H
#define GCLIFE_REAL_TOOL_H

#include <glib.h>

/* Returns only if it cannot be run, with the exit status. */
int run_instead(const char *program, char **arguments, char **environment);
/* The words of $GCLIFE_CC, or else of the variable, which may be null, or else `otherwise`. */
GStrv c_compiler(const char *variable, const char *otherwise, GError **error);

#endif
