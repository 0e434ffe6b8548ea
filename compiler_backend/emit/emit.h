/* The private part of the emitter: the pieces of C that the rewriter splices into existing code. */
#ifndef GCLIFE_EMIT_PRIVATE_H
#define GCLIFE_EMIT_PRIVATE_H

#include "gclife-emit.h"

#include <glib.h>
#include <stdbool.h>

struct gclife_emitter {
	GStringChunk *texts;
	const char *language;
	GString *descriptors;
	GHashTable *numbers; /* maps a descriptor's text to its number */
	GString *definitions, *aliases, *own_codes;
	unsigned functions;
	unsigned checksum; /* of the source file, or 0 if it has no source marks */
	const char *compile_flags[2], *link_flags[9];
};

/* Formats a text that lasts as long as the emitter. */
G_GNUC_PRINTF(2, 3) const char *emit_keep(struct gclife_emitter *emitter, const char *format, ...);

/* gclife_emit_site() with the source marks of the place and of the type. Each may be null. */
unsigned emit_marked_site(struct gclife_emitter *emitter, const char *type, const char *file,
                          unsigned line, const char *function, const char *source,
                          const char *type_source);

/* With this defined, gclife.h declares the function that the epilogue defines. */
#define EMIT_SITES_MACRO "GCLIFE_SITES"
/* With this defined, gclife.h also provides the functions for scopes. */
#define EMIT_SCOPES_MACRO "GCLIFE_SCOPES"
/* A statement, for the entry of the function that runs a host's finalizers. */
#define EMIT_KEEP_SCOPE "GCLIFE_KEEP_SCOPE"

/* The first four link flags name the library, and the rest give its run path. */
enum { EMIT_LIBRARY_FLAGS = 4 };

/*
 * An "opening" is text that ends within a parenthesis, which the caller closes. These three go
 * around an argument of an allocator. The second is for a wrapper, where `site` is the inner site.
 * The third notes only a type, which it takes as a template argument.
 */
const char *emit_argument_opening(struct gclife_emitter *emitter, unsigned site, bool is_pointer);
const char *emit_inner_opening(struct gclife_emitter *emitter, unsigned site, bool is_pointer);
const char *emit_cxx_size_opening(struct gclife_emitter *emitter, const char *type);
/* Goes around a call, so that `note` is evaluated first. */
const char *emit_call_opening(struct gclife_emitter *emitter, const char *note);

/* A note is an expression that calls one of these functions of gclife.h. */
#define NOTE_SITE "gclife_at"
#define NOTE_SCOPE "gclife_scope"
#define NOTE_INNER_SCOPE "gclife_scope_inner"
#define NOTE_CLAIM "gclife_at_scope"
#define EMIT_NO_SCOPE NOTE_SCOPE "(0)"
const char *emit_note(struct gclife_emitter *emitter, const char *kind, unsigned site);
const char *emit_type_note(struct gclife_emitter *emitter, const char *expression);
/* These go before a call to a possible wrapper. A wrapper uses the second, for its caller's site.
 */
const char *emit_calling_note(struct gclife_emitter *emitter, unsigned site, const char *callee);
const char *emit_passing_note(struct gclife_emitter *emitter, const char *callee);

/*
 * A relay is an inline function that calls a function of a language's library. It takes a site and
 * a type before the real arguments, and either may be null. It sets both after all the arguments
 * have been evaluated, and undoes that when the call returns.
 */
struct emit_relay {
	const char *name, *result;
	const char *parameters, *arguments; /* each with a comma before it */
};

const char *emit_relay_definition(struct gclife_emitter *emitter, const struct emit_relay *relay);
/* Replaces `name(` in a call, so that the call goes to the relay. */
const char *emit_relay_opening(struct gclife_emitter *emitter, const char *name,
                               const unsigned *site, const char *type, bool has_arguments);

/* The statement that opens the body of a wrapper. */
const char *emit_wrapper_entry(struct gclife_emitter *emitter, const char *name);

/* Text for the two sides of an expression. */
struct emit_pair {
	const char *before, *after;
};

/* Goes around an argument of any type, so that `note` is evaluated after it. */
struct emit_pair emit_after_argument(struct gclife_emitter *emitter, const char *note);
/* Goes around a new-expression whose result has that type. */
struct emit_pair emit_new_expression(struct gclife_emitter *emitter, const char *pointer_type,
                                     bool is_array);
/* The opening for the size that an operator new passes to libgc. */
#define EMIT_SIZE_OF_NEW "gclife_size_of_new("
/* Goes around a call from a language's library into what may be the user's code. */
#define EMIT_KEEPING_SITE ((struct emit_pair){"(__extension__({GCLIFE_KEEP_SITE; ", ";}))"})

/* emit_calls.c */

/* How a function's breakpoint gets to see its exit. */
enum emit_exit {
	EXIT_BY_NAME,  /* the function calls itself once more */
	EXIT_BY_ALIAS, /* the same through an alias, since a library may interpose it */
	EXIT_BY_SCOPE, /* a variable's cleanup sees the exit, which prevents tail calls */
};

struct emit_function {
	const char *symbol, *module, *name, *file;
	unsigned line;
	enum emit_exit exit;
	const char *const *parameters; /* their C names, ending in null */
	/* Optional. Each parameter's name in the source, or "" if the compiler added it. */
	const char *const *names;
	const char *source; /* its source mark; may be null */
};

/* Returns the statements for the start of the function's body. */
const char *emit_breakpoint(struct gclife_emitter *emitter, const struct emit_function *function);
/* The opening for a call to setjmp. */
#define EMIT_LANDING "gclife_landed("

#endif
