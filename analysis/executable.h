/* What a program's file says about whether it can be traced. */
#ifndef GCLIFE_EXECUTABLE_H
#define GCLIFE_EXECUTABLE_H

enum executable_kind {
	EXECUTABLE_OTHER, /* a script, libgc itself, or a file that cannot be read */
	EXECUTABLE_PRIVILEGED,
	EXECUTABLE_STATIC,
	EXECUTABLE_OWN_LIBGC,
	EXECUTABLE_WITHOUT_LIBGC, /* among the libraries that it names itself */
	EXECUTABLE_WITH_LIBGC,
};

enum executable_kind executable_inspect(const char *path);
/* What follows `gclife` in the command that would build it with --trace, by a text of its
 * language's. */
const char *executable_rebuild_command(const char *path);

#endif
