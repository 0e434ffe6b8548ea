/* Options for dependency files that the compiler passes on to its tools, as in -Wp,-MMD,FILE. */
#ifndef GCLIFE_CC_DEPENDENCIES_H
#define GCLIFE_CC_DEPENDENCIES_H

#include "parse/cc_command.h"

/*
 * Puts another path, which has no comma, in place of each such file, and says whether there was
 * one. Nothing is removed, since gcc and clang differ in what they make of the rest of the word.
 */
bool cc_dependencies_redirect(struct cc_command *command, const char *path);

#endif
