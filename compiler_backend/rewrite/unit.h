/*
 * A unit is one C file that is being rewritten: its tokens, its functions, and the pieces of text
 * to splice into it. A splice never contains a newline, so every line keeps its number.
 */
#ifndef GCLIFE_UNIT_H
#define GCLIFE_UNIT_H

#include "emit/emit.h"
#include "marks.h"
#include "parse/c_functions.h"

struct unit {
	const char *file;
	struct tokens tokens;
	GArray *functions;
	GArray *splices;
	GArray *noted_types; /* see shape_writer.h; may be null */
	struct gclife_emitter *emitter;
	struct marks *marks; /* null if the file gets no source marks */
};

/* The caller sets `file` and `marks` first, and calls unit_clear() even after a failure. */
bool unit_read(struct unit *unit, const char *text, size_t length, const char *language,
               GError **error);
/* Returns the text that was read, with the splices and the emitter's epilogue. */
GString *unit_apply(struct unit *unit, const char *text, size_t length);
void unit_clear(struct unit *unit);

#define FOR_EACH_FUNCTION(item, unit)                                                              \
	for (const struct function *item = (const void *)(unit)->functions->data,                  \
	                           *item##_end = item + (unit)->functions->len;                    \
	     item < item##_end; item++)

/* Returns the source mark of a function's definition, or null. */
const char *unit_function_mark(const struct unit *unit, const struct function *function);

void unit_wrap(struct unit *unit, const struct token *first, const struct token *last,
               const char *opening);
void unit_surround(struct unit *unit, const struct token *first, const struct token *last,
                   struct emit_pair pair);
/* Evaluates a note of emit.h just before a call. */
void unit_note_call(struct unit *unit, const struct token *name, const char *note);
/* Evaluates a note when the function is entered. */
void unit_note_entry(struct unit *unit, const struct function *function, const char *note);
/* Puts statements at the start of a body, and moves the original body into a block of its own. */
void unit_open_body(struct unit *unit, const struct function *function, const char *statements);
void unit_replace(struct unit *unit, const struct token *token, const char *text);

#endif
