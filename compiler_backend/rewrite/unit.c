#include "unit.h"

#include "failure.h"
#include "hosts/host.h"

struct splice {
	size_t start, end; /* of the text that it replaces */
	const char *text;
	int rank; /* among those at one place: closings, innermost first, and then openings */
};

static int closing_for(const struct token *token)
{
	static const char pairs[] = "()[]{}";
	const char *bracket =
	        token->kind == TOKEN_PUNCTUATION ? strchr(pairs, token->text[0]) : NULL;
	return bracket && (bracket - pairs) % 2 == 0 ? bracket[1] : '\0';
}

static bool unpaired(const struct token *token, GError **error)
{
	return fail(error, "%s:%u: this '%s' has no partner", token->marker->file, token->line,
	            token->text);
}

static bool pair_brackets(struct unit *unit, GError **error)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	for (struct token *token = (struct token *)unit_first_token(unit); token->kind; token++) {
		if (closing_for(token))
			g_ptr_array_add(open, token);
		if (token->kind != TOKEN_PUNCTUATION || !strchr(")]}", token->text[0]))
			continue;
		if (!open->len || closing_for(open->pdata[open->len - 1]) != token->text[0])
			return unpaired(token, error);
		token->partner = g_ptr_array_steal_index(open, open->len - 1);
		token->partner->partner = token;
	}
	return !open->len || unpaired(open->pdata[open->len - 1], error);
}

/* In `type (*name(parameters))(…)`, which returns a pointer to a function. */
static const struct token *inner_parameters(const struct token *open)
{
	const struct token *token = open + 1;
	while (token_is(open + 1, "*") && token_is_any(token, TEXTS("*", "(", "const")))
		token++;
	return token > open + 1 && token->kind == TOKEN_WORD && token_is(token + 1, "(") ? token + 1
	                                                                                 : NULL;
}

/* Takes `name(` and `MACRO(type, name)(`, and passes over attributes. */
static void note_declarator(struct function *function, const struct token *open)
{
	if (inner_parameters(open))
		open = inner_parameters(open);
	const struct token *before = open - 1;
	if (token_is(before, ")") && before[-1].kind == TOKEN_WORD)
		before--;
	if (before->kind == TOKEN_WORD &&
	    !token_is_any(before, TEXTS("__attribute__", "__attribute", "__asm__", "asm"))) {
		function->name = before;
		function->parameters = open;
	}
}

static void find_functions(struct unit *unit)
{
	struct function function = {.first = unit_first_token(unit)};
	bool initialises = false, opens_type = false;
	for (const struct token *token = function.first; token->kind; token++) {
		if (token_is(token, "("))
			note_declarator(&function, token);
		initialises |= token_is(token, "=");
		/* An old-style definition declares its parameters between the two. */
		bool is_body = token_is(token, "{") && function.name && !initialises &&
		               !opens_type && token_is_any(token - 1, TEXTS(")", "]", ";"));
		if (is_body) {
			function.body = token;
			g_array_append_val(unit->functions, function);
			function.name = NULL;
		}
		opens_type = token_is_any(token, TEXTS("struct", "union", "enum")) ||
		             (opens_type &&
		              token_is_any(token, TEXTS("__attribute__", "__attribute", "(")));
		if (token->partner)
			token = token->partner;
		if (is_body || token_is(token, ";")) {
			function.first = token + 1;
			initialises = false;
		}
	}
}

const char *unit_function_mark(const struct unit *unit, const struct function *function)
{
	return unit->marks
	               ? marks_definition(unit->marks, function->name, function->body->partner, 0)
	               : NULL;
}

static bool is_declared_here(const struct token *name)
{
	const struct token *before = name - 1;
	if (before->kind == TOKEN_WORD)
		return !token_is_any(before,
		                     TEXTS("return", "else", "do", "sizeof", "__extension__"));
	return token_is(before, "*") && token_is_any(before - 1, TEXTS("void", "char"));
}

const struct token *unit_call(const struct token *name)
{
	if (name->kind != TOKEN_WORD || !token_is(name + 1, "(") ||
	    token_is_any(name - 1, TEXTS(".", "->")) || is_declared_here(name))
		return NULL;
	return name + 1;
}

const struct token *unit_item_end(const struct token *first)
{
	const struct token *token = first;
	for (; token->kind && !token_is(token, ",") && !(token->partner && token->partner < token);
	     token++)
		if (token->partner)
			token = token->partner;
	return token;
}

const char *unit_first_parameter(const struct function *function)
{
	const struct token *last = unit_item_end(function->parameters + 1) - 1;
	return last->kind == TOKEN_WORD && !token_is(last, "void") ? last->text : NULL;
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

static GString *apply(struct unit *unit, const char *text, size_t length)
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
	g_string_append(result, "\n# 1 \"<gclife>\" 3"); /* or its lines would be the source's */
	return g_string_append(result, gclife_emit_epilogue(unit->emitter));
}

GString *unit_rewrite(const char *text, size_t length, const char *file, const struct host *host,
                      enum traced what, struct marks *marks, GError **error)
{
	g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(struct function));
	g_autoptr(GArray) splices = g_array_new(FALSE, FALSE, sizeof(struct splice));
	struct unit unit = {.file = file,
	                    .functions = functions,
	                    .splices = splices,
	                    .emitter = gclife_emit_new(host->language),
	                    .marks = marks};
	unit.emitter->checksum = marks ? marks_checksum(marks, NULL) : 0;
	tokens_read(&unit.tokens, text, length, file);
	if (pair_brackets(&unit, error)) {
		find_functions(&unit);
		if (what & TRACE_OBJECTS)
			host->instrument(&unit);
		if (what & TRACE_CALLS && host->add_breakpoints)
			host->add_breakpoints(&unit);
	}
	GString *result = splices->len ? apply(&unit, text, length) : NULL;
	if (result && what & TRACE_SHAPES && host->shape_rules.is_own_variable)
		shapes_append(result, &unit, &host->shape_rules);
	g_clear_pointer(&unit.noted_types, g_array_unref);
	tokens_clear(&unit.tokens);
	gclife_emit_free(unit.emitter);
	return result;
}
