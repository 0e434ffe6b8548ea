/* Finds and runs the real programs that gclife stands in for. */
#ifndef GCLIFE_REAL_TOOL_H
#define GCLIFE_REAL_TOOL_H

#include <glib.h>

/* Replaces this process with the program. If that fails, it returns the exit status. */
int run_instead(const char *program, char **arguments, char **environment);
/*
 * Returns the compiler's command, split into words. It comes from $GCLIFE_CC (for C++,
 * $GCLIFE_CXX), or else from the environment variable `variable`, which may be null, or else from
 * `otherwise`.
 */
GStrv c_compiler(const char *variable, const char *otherwise, GError **error);

#endif
