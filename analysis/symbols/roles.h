/* Tells the user's code from a language's library and from allocator wrappers. */
#ifndef GCLIFE_ROLES_H
#define GCLIFE_ROLES_H

#include "debug_info.h"
#include "format/question.h"

/* Such as libc, which is no user's code, whatever its symbols say. */
bool roles_is_system_file(const char *path);
/* `name` is the symbol as its programmer wrote it. */
enum role roles_judge(struct source_line *line, const char *name);

#endif
