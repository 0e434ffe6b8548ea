#include "unit.h"

struct splice {
	size_t start, end; /* of the text that it replaces */
	const char *text;
	int rank; /* At one offset, closings come first, innermost first, and then openings. */
};

const char *unit_function_mark(const struct unit *unit, const struct function *function)
{
	return unit->marks
	               ? marks_definition(unit->marks, function->name, function->body->partner, 0)
	               : NULL;
}

static void splice(struct unit *unit, size_t start, size_t end, const char *text, bool closes)
{
	int order = (int)unit->splices->len + 1;
	struct splice added = {start, end, g_string_chunk_insert_const(unit->tokens.texts, text),
	                       closes ? -order : order};
	g_array_append_val(unit->splices, added);
}

void unit_surround(struct unit *unit, const struct token *first, const struct token *last,
                   struct emit_pair pair)
{
	splice(unit, first->start, first->start, pair.before, false);
	splice(unit, last->end, last->end, pair.after, true);
}

void unit_wrap(struct unit *unit, const struct token *first, const struct token *last,
               const char *opening)
{
	unit_surround(unit, first, last, (struct emit_pair){opening, ")"});
}

void unit_note_call(struct unit *unit, const struct token *name, const char *note)
{
	unit_wrap(unit, name, name[1].partner, emit_call_opening(unit->emitter, note));
}

void unit_note_entry(struct unit *unit, const struct function *function, const char *note)
{
	g_autofree char *statement = g_strconcat(note, ";", NULL);
	splice(unit, function->body->end, function->body->end, statement, true);
}

void unit_open_body(struct unit *unit, const struct function *function, const char *statements)
{
	g_autofree char *opening = g_strconcat(statements, "{", NULL);
	splice(unit, function->body->end, function->body->end, opening, true);
	splice(unit, function->body->partner->end, function->body->partner->end, "}", true);
}

void unit_replace(struct unit *unit, const struct token *token, const char *text)
{
	splice(unit, token->start, token->end, text, false);
}

static int compare_splices(const void *left, const void *right)
{
	const struct splice *a = left, *b = right;
	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	if (a->end != b->end)
		return a->end < b->end ? -1 : 1;
	return a->rank - b->rank;
}

GString *unit_apply(struct unit *unit, const char *text, size_t length)
{
	GString *result = g_string_sized_new(length);
	size_t copied = 0;
	g_array_sort(unit->splices, compare_splices);
	for (unsigned i = 0; i < unit->splices->len; i++) {
		const struct splice *next = &g_array_index(unit->splices, struct splice, i);
		g_string_append_len(result, text + copied, (gssize)(next->start - copied));
		g_string_append(result, next->text);
		copied = next->end;
	}
	g_string_append_len(result, text + copied, (gssize)(length - copied));
	/* Without this marker, the epilogue's lines would count as lines of the source. */
	g_string_append(result, "\n# 1 \"<gclife>\" 3");
	return g_string_append(result, gclife_emit_epilogue(unit->emitter));
}

bool unit_read(struct unit *unit, const char *text, size_t length, const char *language,
               GError **error)
{
	unit->splices = g_array_new(FALSE, FALSE, sizeof(struct splice));
	unit->emitter = gclife_emit_new(language);
	unit->emitter->checksum = unit->marks ? marks_checksum(unit->marks, NULL) : 0;
	tokens_read(&unit->tokens, text, length, unit->file);
	if (tokens_pair_brackets(&unit->tokens, error))
		unit->functions = functions_find(&unit->tokens);
	return unit->functions;
}

void unit_clear(struct unit *unit)
{
	g_clear_pointer(&unit->functions, g_array_unref);
	g_clear_pointer(&unit->noted_types, g_array_unref);
	g_array_unref(unit->splices);
	tokens_clear(&unit->tokens);
	gclife_emit_free(unit->emitter);
}
