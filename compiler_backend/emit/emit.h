/* The pieces of instrumentation that the rewriter puts around text which is already there. */
#ifndef GCLIFE_EMIT_PRIVATE_H
#define GCLIFE_EMIT_PRIVATE_H

#include "gclife-emit.h"

#include <glib.h>
#include <stdbool.h>

struct gclife_emitter {
	GStringChunk *texts;
	const char *language;
	GString *descriptors;
	GHashTable *numbers; /* of descriptors, by their text */
	GString *definitions, *aliases, *own_codes;
	unsigned functions;
	unsigned checksum; /* of the source file, or 0 if it has no source marks */
	const char *compile_flags[2], *link_flags[9];
};

/* A text that lasts as long as the emitter. */
G_GNUC_PRINTF(2, 3) const char *emit_keep(struct gclife_emitter *emitter, const char *format, ...);

/* gclife_emit_site() with the source marks of the place and of the type. Each may be null. */
unsigned emit_marked_site(struct gclife_emitter *emitter, const char *type, const char *file,
                          unsigned line, const char *function, const char *source,
                          const char *type_source);

/* With this defined, gclife.h declares the function that the epilogue defines. */
#define EMIT_SITES_MACRO "GCLIFE_SITES"
/* And with this, what the scope notes need. */
#define EMIT_SCOPES_MACRO "GCLIFE_SCOPES"
/* A statement, for the entry of the function that runs a host's finalizers. */
#define EMIT_KEEP_SCOPE "GCLIFE_KEEP_SCOPE"

/* So many of the link flags name the library. The rest give its run path. */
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
 * Stands in for a function of a language's library, and takes a site and a type before its
 * arguments; either may be null. They hold for the call, and are set after all its arguments have
 * been evaluated.
 */
struct emit_relay {
	const char *name, *result;
	const char *parameters, *arguments; /* each with a comma before it */
};

const char *emit_relay_definition(struct gclife_emitter *emitter, const struct emit_relay *relay);
/* Takes the place of `name(`. */
const char *emit_relay_opening(struct gclife_emitter *emitter, const char *name,
                               const unsigned *site, const char *type, bool has_arguments);

/* The statement that opens the body of a wrapper. */
const char *emit_wrapper_entry(struct gclife_emitter *emitter, const char *name);

/* Text for the two sides of an expression. */
struct emit_pair {
	const char *before, *after;
};

/* Has a note evaluated after an argument, of whatever type. */
struct emit_pair emit_after_argument(struct gclife_emitter *emitter, const char *note);
/* Around a C++ new-expression, whose result has that type. */
struct emit_pair emit_new_expression(struct gclife_emitter *emitter, const char *pointer_type,
                                     bool is_array);
/* Opens a parenthesis, for the caller to close after the size that an operator new asks libgc for.
 */
#define EMIT_SIZE_OF_NEW "gclife_size_of_new("
/* Around a call from a language's library into what may be the user's code. */
#define EMIT_KEEPING_SITE ((struct emit_pair){"(__extension__({GCLIFE_KEEP_SITE; ", ";}))"})

/* emit_calls.c */

/* How a function's breakpoint gets to see its exit. */
enum emit_exit {
	EXIT_BY_NAME,  /* it calls itself */
	EXIT_BY_ALIAS, /* the same, where another library may take over its name */
	EXIT_BY_SCOPE, /* it cannot: a variable's cleanup sees it, which costs its tail calls */
};

struct emit_function {
	const char *symbol, *module, *name, *file;
	unsigned line;
	enum emit_exit exit;
	const char *const *parameters; /* in C; ends in null */
	/* For each, what the programmer calls it, or "" if the compiler added it. May be null. */
	const char *const *names;
	const char *source; /* its source mark; may be null */
};

/* Statements for the start of the function's body. */
const char *emit_breakpoint(struct gclife_emitter *emitter, const struct emit_function *function);
/* Opens a parenthesis, for the caller to close after a call to setjmp. */
#define EMIT_LANDING "gclife_landed("

#endif
