/*
 * One C file while it is rewritten: its tokens with their brackets paired, its functions, and the
 * text to splice in. A splice never holds a newline, so every line keeps its number.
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

/* The source mark of a function's definition, or null. */
const char *unit_function_mark(const struct unit *unit, const struct function *function);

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
