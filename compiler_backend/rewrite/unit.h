/*
 * One C file while it is rewritten: its tokens with their brackets paired, its functions, and the
 * text to splice in. A splice never holds a newline, so every line keeps its number.
 */
#ifndef GCLIFE_UNIT_H
#define GCLIFE_UNIT_H

#include "emit/emit.h"
#include "marks.h"
#include "parse/lexer.h"

struct function {
	const struct token *first; /* of the definition */
	const struct token *name;
	const struct token *parameters; /* the opening parenthesis */
	const struct token *body;       /* the opening brace */
};

struct unit {
	const char *file;
	struct tokens tokens;
	GArray *functions;
	GArray *splices;
	GArray *noted_types; /* see shape_writer.h; may be null */
	struct gclife_emitter *emitter;
	struct marks *marks; /* null if the file gets no source marks */
};

struct host;
typedef void unit_instrument(struct unit *unit);

/* The last is the driver's own: a table of the types' fields, for `gclife why`. */
enum traced { TRACE_OBJECTS = 1, TRACE_CALLS = 2, TRACE_SHAPES = 4 };

/*
 * The text with what the host splices into it, or null: with an error that names the file and
 * line if the text cannot be followed, without one if there was nothing to splice. `marks` may be
 * null.
 */
GString *unit_rewrite(const char *text, size_t length, const char *file, const struct host *host,
                      enum traced what, struct marks *marks, GError **error);

#define FOR_EACH_FUNCTION(item, unit)                                                              \
	for (const struct function *item = (const void *)(unit)->functions->data,                  \
	                           *item##_end = item + (unit)->functions->len;                    \
	     item < item##_end; item++)

#define FOR_EACH_INSIDE(item, opening)                                                             \
	for (const struct token *item = (opening) + 1; item < (opening)->partner; item++)

static inline const struct token *unit_first_token(const struct unit *unit)
{
	return &g_array_index(unit->tokens.array, struct token, 1);
}

/* The source mark of a function's definition, or null. */
const char *unit_function_mark(const struct unit *unit, const struct function *function);

/* If this token in a body names a function that is called, the parenthesis of the arguments. */
const struct token *unit_call(const struct token *name);
/* The comma or the closing bracket after the item of a list that starts here. */
const struct token *unit_item_end(const struct token *first);
/* The name of a function's first parameter, or null if it has none. */
const char *unit_first_parameter(const struct function *function);

void unit_wrap(struct unit *unit, const struct token *first, const struct token *last,
               const char *opening);
void unit_surround(struct unit *unit, const struct token *first, const struct token *last,
                   struct emit_pair pair);
/* Has a note of emit.h evaluated just before a call. */
void unit_note_call(struct unit *unit, const struct token *name, const char *note);
/* The same as the function is entered. */
void unit_note_entry(struct unit *unit, const struct function *function, const char *note);
/* Puts statements first in a body, and the rest in a block of its own. */
void unit_open_body(struct unit *unit, const struct function *function, const char *statements);
void unit_replace(struct unit *unit, const struct token *token, const char *text);

#endif
