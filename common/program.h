/*
 * Decides from a program's files, before it is started, whether it can load gclife's runtime.
 *
 * program_inspect() is safe wherever exec is: in a signal handler, after vfork, and on a small
 * stack. It preserves errno.
 */
#ifndef GCLIFE_PROGRAM_H
#define GCLIFE_PROGRAM_H

#include <stdbool.h>
#include <sys/types.h>

enum program_kind {
	PROGRAM_TRACEABLE,
	PROGRAM_UNKNOWN,    /* its file cannot be read */
	PROGRAM_OTHER_LIBC, /* musl, most likely */
	PROGRAM_32_BIT,
	PROGRAM_OTHER_MACHINE,
	PROGRAM_OLD_GLIBC,
	PROGRAM_STATIC,
	PROGRAM_PRIVILEGED,
	PROGRAM_KINDS
};

enum { PROGRAM_NAME_SIZE = 256 };

/* `has_libgc` and `starts_others` are set only for a program that cannot be traced. */
struct program {
	enum program_kind kind;
	bool can_run;                 /* it may be executed, and its loader exists */
	bool has_libgc;               /* linked in, or among the libraries that it needs */
	bool starts_others;           /* it or a library of it imports exec, system or the like */
	char name[PROGRAM_NAME_SIZE]; /* for a script, the interpreter's path */
};

/* The runtime's file, and the dynamic loader of this process, which is known to load it. */
struct program_runtime {
	const char *path;
	dev_t loader_device;
	ino_t loader_inode;
};

/* How the program is to be started. Only `file` must be set. */
struct program_start {
	const char *file;
	const int *folder; /* the descriptor that execveat() or fexecve() was given */
	bool searches_path;
	char *const *arguments, *const *environment;
};

/* Call this once, and not in a signal handler. The path is not copied. */
struct program_runtime program_runtime_at(const char *path);
void program_inspect(struct program *program, const struct program_start *start,
                     const struct program_runtime *runtime);
/* Returns why such a program cannot be traced, as words to follow its name; or null if it can. */
const char *program_obstacle(enum program_kind kind);

#endif
