/* Handles the dependency files that the compiler's tools write, as with -Wp,-MMD,FILE. */
#ifndef GCLIFE_CC_DEPENDENCIES_H
#define GCLIFE_CC_DEPENDENCIES_H

#include "parse/cc_command.h"

/*
 * Replaces each such file with `path`, which must have no comma, and returns whether there was one.
 * The options are not removed, since gcc and clang differ in how they read the rest of the word.
 */
bool cc_dependencies_redirect(struct cc_command *command, const char *path);

#endif
