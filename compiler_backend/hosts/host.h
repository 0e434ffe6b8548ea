/*
 * A host is a compiler, or a build tool, that takes `--trace` when gclife runs it. A struct host
 * holds all that the backend knows of its language. CONTRIBUTING.md says how to add one.
 */
#ifndef GCLIFE_HOST_H
#define GCLIFE_HOST_H

#include "rewrite/shape_writer.h"
#include "rewrite/unit.h"
#include "unmangle.h"

/* TRACE_SHAPES is added by the driver. It asks for the table of fields that `gclife why` reads. */
enum traced { TRACE_OBJECTS = 1, TRACE_CALLS = 2, TRACE_SHAPES = 4 };

/* The command that runs a host's compiler, with gclife in place of its C compiler. */
struct launch {
	GPtrArray *arguments; /* owns its strings; the program is not among them */
	char **environment;
	enum traced what;
	const char *program;
	char *warning; /* may be set by prepare() */
};

/* How gcc and clang compile a language that they read themselves. */
struct dialect {
	const char *title;                   /* for messages */
	const char *language, *preprocessed; /* the values of -x before and after preprocessing */
	const char *suffix;                  /* of a preprocessed file */
	bool needs_debug_information;        /* -g is added, because reports take names from it */
};

struct host {
	const char *command;  /* gclife's subcommand */
	const char *language; /* its name in the trace */
	const char *summary;  /* for --help */
	const char
	        *variable; /* in the environment; it names a program to run instead of `command` */
	const char
	        *tools; /* optional: the names of the programs that it runs, with colons between */
	struct dialect dialect; /* only for the hosts that have no prepare() */

	/*
	 * Adds the options that tracing needs and calls launch_use_wrappers(). It leaves a command
	 * that compiles nothing unchanged. A build tool sets none of the members after this one.
	 */
	bool (*prepare)(struct launch *launch, GError **error);
	/* Whether the host's compiler wrote this C file. Any other is treated as handwritten. */
	bool (*generated)(const char *path);
	bool reads_preprocessed;                    /* macros in its generated C hide allocations */
	void (*instrument)(struct unit *unit);      /* adds the notes for allocations */
	void (*add_breakpoints)(struct unit *unit); /* if it is null, --trace=calls is refused */
	/* Optional. Returns a C function's name in the source language, or null if it has none. */
	char *(*unmangle)(const char *symbol);
	struct shape_rules shape_rules; /* optional */
};

/*
 * The wrappers are links to gclife, on the PATH of the host's compiler. gclife-NAME runs
 * $GCLIFE_CC, or else NAME.
 */
#define WRAPPER_PREFIX "gclife-"
#define WRAPPER_CC WRAPPER_PREFIX "cc"
#define WRAPPER_GCC WRAPPER_PREFIX "gcc"
#define WRAPPER_CLANG WRAPPER_PREFIX "clang"
/* This link stands in for Nim itself and runs $GCLIFE_NIM. It has a folder of its own. */
#define WRAPPER_NIM "nimble/nim"
#define WRAPPER_ENV_NIM "GCLIFE_NIM"
#define WRAPPER_ENV_PACKAGE "GCLIFE_PACKAGE" /* the folder in which nimble was started */
#define WRAPPER_ENV_CC "GCLIFE_CC"
#define WRAPPER_ENV_CXX "GCLIFE_CXX"
#define WRAPPER_ENV_HOST "GCLIFE_HOST"
#define WRAPPER_ENV_TRACE "GCLIFE_TRACE" /* an enum traced */

/* These two hosts are the C compiler itself, so they have no prepare(). */
extern const struct host host_c, host_cxx;
/* Ends in null. */
extern const struct host *const hosts[];

const struct host *host_for_command(const char *command);
/* Returns the host whose dialect a source file is compiled in, when `host` runs the build. */
const struct host *host_for_source(const struct host *host, const struct cc_word *source);
/* Returns the host whose dialect the preprocessor really used, going by gclife.h in its output. */
const struct host *host_for_preprocessed(const char *text);
/*
 * Returns the text with the host's instrumentation. It returns null with an error if the text
 * cannot be parsed, and null without an error if nothing needs instrumenting. `marks` may be null.
 */
GString *host_rewrite(const char *text, size_t length, const char *file, const struct host *host,
                      enum traced what, struct marks *marks, GError **error);

/* Puts the wrappers on the PATH. `command` names the host whose rules they apply to generated C. */
void launch_use_wrappers(struct launch *launch, const char *command);
/* Keeps the host's own programs, which may use libgc too, out of a recording of this command. */
void launch_leave_tools_unrecorded(struct launch *launch, const struct host *host);
/* Sets $CC to a wrapper, for a compiler that takes its C compiler from there. */
void launch_stand_in_for_cc(struct launch *launch);
void launch_add_path(struct launch *launch, const char *folder);
/* Returns the value of an environment variable, or `otherwise` if it is unset or empty. */
const char *launch_get(const struct launch *launch, const char *variable, const char *otherwise);
void launch_set(struct launch *launch, const char *variable, const char *value);
void launch_insert(struct launch *launch, const char *const *arguments);
bool launch_has(const struct launch *launch, const char *argument);
/* Removes `option VALUE` from the arguments, and returns the value or null. */
char *launch_take(struct launch *launch, const char *option);

#endif
