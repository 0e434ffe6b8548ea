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
/* The gclife command for the language that it is written in, by a text of that language's library.
 */
const char *executable_language(const char *path);

#endif
