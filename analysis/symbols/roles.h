/* Tells the user's code from a language's library and from allocator wrappers. */
#ifndef GCLIFE_ROLES_H
#define GCLIFE_ROLES_H

#include "debug_info.h"
#include "format/question.h"

/* Returns true for a library such as libc, which has no user's code whatever its symbols say. */
bool roles_is_system_file(const char *path);
/* Returns false for a source file of a standard library or of a package. `file` may be null. */
bool roles_is_own_file(const char *file);
/* Returns whose code a line is. `name` is the demangled form of the line's symbol. */
enum role roles_judge(struct source_line *line, const char *name);

#endif
