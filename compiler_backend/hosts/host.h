/* A language whose compiler emits C on libgc. CONTRIBUTING.md says how to add one. */
#ifndef GCLIFE_HOST_H
#define GCLIFE_HOST_H

#include "rewrite/shape_writer.h"
#include "rewrite/unit.h"
#include "unmangle.h"

/* The host compiler's command, on its way to being run with gclife as its C compiler. */
struct launch {
	GPtrArray *arguments; /* owns its strings; the program is not among them */
	char **environment;
	enum traced what;
	const char *program;
	char *warning; /* may be set by prepare() */
};

struct host {
	const char *command;  /* gclife's subcommand */
	const char *language; /* in the trace */
	const char *summary;
	const char *variable; /* may name the compiler; otherwise it is `command`, on the PATH */

	/*
	 * Adds what the compiler needs for tracing, with launch_use_wrappers(), or leaves alone a
	 * command that compiles no C. A build tool has only this, and none of what follows.
	 */
	bool (*prepare)(struct launch *launch, GError **error);
	/* Whether the compiler wrote this C file. Others are taken as C that a person wrote. */
	bool (*generated)(const char *path);
	bool reads_preprocessed;          /* its macros hide allocations */
	unit_instrument *instrument;      /* for objects */
	unit_instrument *add_breakpoints; /* see breakpoints.h; null refuses --trace=calls */
	/* A C function's name as the programmer knows it, or null. May be null itself. */
	char *(*unmangle)(const char *symbol);
	struct shape_rules shape_rules; /* may be left empty */
};

/* Links to gclife, on the host compiler's PATH. Each runs $GCLIFE_CC, or else its namesake. */
#define WRAPPER_PREFIX "gclife-"
#define WRAPPER_CC WRAPPER_PREFIX "cc"
#define WRAPPER_GCC WRAPPER_PREFIX "gcc"
#define WRAPPER_CLANG WRAPPER_PREFIX "clang"
/* And gclife as Nim itself, which runs $GCLIFE_NIM. It has a folder of its own. */
#define WRAPPER_NIM "nimble/nim"
#define WRAPPER_ENV_NIM "GCLIFE_NIM"
#define WRAPPER_ENV_PACKAGE "GCLIFE_PACKAGE" /* the folder in which nimble was started */
#define WRAPPER_ENV_CC "GCLIFE_CC"
#define WRAPPER_ENV_CXX "GCLIFE_CXX"
#define WRAPPER_ENV_HOST "GCLIFE_HOST"
#define WRAPPER_ENV_TRACE "GCLIFE_TRACE" /* an enum traced */

/* These are not launched, and see preprocessed text. */
extern const struct host host_c, host_cxx;
/* Ends in null. */
extern const struct host *const hosts[];

const struct host *host_for_command(const char *command);

/* For a host's prepare(). `command` is that of the host whose C the wrappers will get. */
void launch_use_wrappers(struct launch *launch, const char *command);
/* For a compiler that runs $CC. */
void launch_stand_in_for_cc(struct launch *launch);
void launch_add_path(struct launch *launch, const char *folder);
void launch_set(struct launch *launch, const char *variable, const char *value);
void launch_insert(struct launch *launch, const char *const *arguments);
bool launch_has(const struct launch *launch, const char *argument);
/* Removes `option VALUE` and gives the value, or null. */
char *launch_take(struct launch *launch, const char *option);

#endif
