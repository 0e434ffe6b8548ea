/* Tells the user's code from a language's library and from allocator wrappers. */
#ifndef GCLIFE_ROLES_H
#define GCLIFE_ROLES_H

#include "debug_info.h"
#include "format/question.h"
#include "model/model.h"

/* Returns true for a library such as libc, which has no user's code whatever its symbols say. */
bool roles_is_system_file(const char *path);
/* Returns false for a source file of a standard library or of a package. `file` may be null. */
bool roles_is_own_file(struct model *model, const char *file);

/* What a function's declaration says about whether it is an allocator wrapper. */
enum signature {
	SIGNATURE_UNKNOWN,
	SIGNATURE_TYPED,   /* it returns something other than an untyped pointer */
	SIGNATURE_UNTYPED, /* it returns an untyped pointer */
	SIGNATURE_SIZED,   /* it does that, and takes a size */
};

enum signature roles_signature(struct source_line *line);
/* Returns whose code a line is. `name` is the demangled symbol. `symbol` and `file` may be null. */
enum role roles_judge(struct model *model, const char *symbol, const char *name, const char *file,
                      enum signature signature);

#endif
