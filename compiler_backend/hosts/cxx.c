/*
 * C++. Only the compiler knows its types, so a new-expression is wrapped in templates that take the
 * type from it. Lines, containers and members come from debug information.
 */
#include "host.h"
#include "rewrite/allocators.h"

static bool is_scope(const struct token *token)
{
	return token_is(token, ":") && token_is(token + 1, ":") && token->end == token[1].start;
}

/* The token after a template's arguments, or null if they do not end. */
static const struct token *past_arguments(const struct token *token)
{
	for (int depth = 0; token->kind && !token_is(token, ";"); token++) {
		if (token->partner && token->partner < token)
			break;
		depth += token_is(token, "<") - token_is(token, ">");
		if (!depth)
			return token + 1;
		token = token->partner ? token->partner : token;
	}
	return NULL;
}

/* The token after a type such as `const a::b<c> *`, which is `first` if there is none; or null. */
static const struct token *past_type(const struct token *first)
{
	const struct token *token = first;
	while (token) {
		if (token_is_any(token, TEXTS("decltype", "__decltype", "typeof", "__typeof",
		                              "__typeof__")) &&
		    token[1].partner)
			token = token[1].partner + 1;
		else if (token > first && token[-1].kind == TOKEN_WORD && token_is(token, "<"))
			token = past_arguments(token);
		else if (is_scope(token))
			token += 2;
		else if (token->kind == TOKEN_WORD || (token > first && token_is(token, "*")))
			token++;
		else
			break;
	}
	return token;
}

struct new_expression {
	const struct token *first, *type, *type_end, *end;
	bool is_array;
};

/* In `new (a) (b)`, either may be the type. Such a one is left alone. */
static bool read_new(const struct token *keyword, struct new_expression *new)
{
	new->first = is_scope(keyword - 2) ? keyword - 2 : keyword;
	new->type = token_is(keyword + 1, "(") ? keyword[1].partner + 1 : keyword + 1;
	new->end = new->type_end = past_type(new->type);
	if (!new->end || new->end == new->type)
		return false;
	new->is_array = token_is(new->end, "[");
	while (token_is(new->end, "["))
		new->end = new->end->partner + 1;
	if (token_is_any(new->end, TEXTS("(", "{")))
		new->end = new->end->partner + 1;
	return true;
}

/* A lambda, a statement or a suspension may not stand within typeof. */
static bool may_be_repeated(const struct new_expression *new)
{
	for (const struct token *token = new->first; token < new->end; token++)
		if ((token_is(token, "[") && token[-1].kind == TOKEN_PUNCTUATION &&
		     !strchr(")]>", *token[-1].text)) ||
		    (token_is(token, "(") && token_is(token + 1, "{")) ||
		    token_is_any(token, TEXTS("co_await", "co_yield")) || strchr(token->text, '\n'))
			return false;
	return true;
}

static char *spell(const char *before, const struct token *first, const struct token *end,
                   const char *after)
{
	GString *text = g_string_new(before);
	for (const struct token *token = first; token < end; token++)
		g_string_append_printf(text, "%s%s", token[-1].end == token->start ? "" : " ",
		                       token->text);
	return g_string_free(g_string_append(text, after), FALSE);
}

static void trace_new(struct unit *unit, const struct token *keyword)
{
	struct new_expression new;
	if (!read_new(keyword, &new) || (token_is(new.type, "auto") && !may_be_repeated(&new)))
		return;
	g_autofree char *type = may_be_repeated(&new)
	                                ? spell("__typeof__(", new.first, new.end, ")")
	                                : spell("", new.type, new.type_end, " *");
	unit_surround(unit, new.first, new.end - 1,
	              emit_new_expression(unit->emitter, type, new.is_array));
}

/* Null if this is no definition. */
static const struct token *body_of_operator(const struct token *keyword)
{
	const struct token *token = token_is(keyword + 1, "[") ? keyword + 3 : keyword + 1;
	while (token->kind == TOKEN_WORD || token_is(token, "("))
		token = (token->partner ? token->partner : token) + 1;
	return token_is(token, "{") ? token : NULL;
}

static void trace_operator(struct unit *unit, const struct token *body)
{
	FOR_EACH_INSIDE (token, body) {
		const struct allocator *allocator = allocator_called(token);
		const struct token *size = allocator ? allocator_size(allocator, token) : NULL;
		if (size)
			unit_wrap(unit, size, unit_item_end(size) - 1, EMIT_SIZE_OF_NEW);
	}
}

/* What stands in a decltype may be part of a function's mangled name. */
static void instrument(struct unit *unit)
{
	for (const struct token *token = unit_first_token(unit); token->kind; token++) {
		if (token_is(token, "decltype") && token_is(token + 1, "("))
			token = token[1].partner;
		if (!token_is(token, "new"))
			continue;
		if (!token_is(token - 1, "operator") && !token->marker->is_system)
			trace_new(unit, token);
		else if (token_is(token - 1, "operator") && body_of_operator(token))
			trace_operator(unit, body_of_operator(token));
	}
}

const struct host host_cxx = {
        .command = "c++",
        .language = "c++",
        .summary = "run the C++ compiler",
        .variable = "CXX",
        .instrument = instrument,
};
