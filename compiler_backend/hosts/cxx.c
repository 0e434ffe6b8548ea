/*
 * C++. Only the compiler can work out its types, so each new-expression and each direct call of
 * libgc is wrapped in templates that receive the type. Reports take lines, containers and members
 * from debug information.
 */
#include "host.h"
#include "parse/c_types.h"
#include "rewrite/allocators.h"

static bool is_scope(const struct token *token)
{
	return token_is(token, ":") && token_is(token + 1, ":") && token->end == token[1].start;
}

/* Returns the token after a template's arguments, or null if they do not end. */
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

/*
 * Returns the token after a type such as `const a::b<c> *`, or `first` if no type starts there.
 * Returns null for unbalanced template arguments.
 */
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

/* Fails for `new (a) (b)`, where either parenthesis may hold the type. */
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

/* A lambda, a statement expression or a coroutine's suspension is not allowed within typeof. */
static bool may_be_repeated(const struct token *first, const struct token *end)
{
	for (const struct token *token = first; token < end; token++)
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
	if (!read_new(keyword, &new) ||
	    (token_is(new.type, "auto") && !may_be_repeated(new.first, new.end)))
		return;
	g_autofree char *type = may_be_repeated(new.first, new.end)
	                                ? spell("__typeof__(", new.first, new.end, ")")
	                                : spell("", new.type, new.type_end, " *");
	unit_surround(unit, new.first, new.end - 1,
	              emit_new_expression(unit->emitter, type, new.is_array));
}

/* Returns the opening brace of an operator new, or null if this is only a declaration. */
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
			unit_wrap(unit, size, token_item_end(size) - 1, EMIT_SIZE_OF_NEW);
	}
}

/* Returns the token after the operand of a sizeof. */
static const struct token *past_sizeof(const struct token *keyword)
{
	return token_is(keyword + 1, "(") ? keyword[1].partner + 1 : c_unary_end(keyword + 1);
}

/*
 * Finds the `sizeof` in a size that is one sizeof, alone or multiplied by a count. Any other size
 * returns null: in a sum, the sizeof may be that of a header which a wrapper adds to any type.
 */
static const struct token *only_sizeof(const struct token *first, bool *is_array)
{
	const struct token *end = token_item_end(first), *found = NULL;
	for (; token_is(first, "(") && first->partner == end - 1; end--)
		first++;
	for (const struct token *token = first; token < end;) {
		if (token_is(token, "sizeof") && !found) {
			token = past_sizeof(found = token);
			continue;
		}
		if (token_is(token, "sizeof") ||
		    (token->kind == TOKEN_PUNCTUATION &&
		     !token_is_any(token, TEXTS("*", ".", "->", ":", "(", "["))))
			return NULL;
		*is_array = true;
		token = (token->partner ? token->partner : token) + 1;
	}
	return found;
}

/* A call in another argument could allocate after the type is noted, and would take that type. */
static bool calls_outside(const struct token *arguments, const struct token *size)
{
	FOR_EACH_INSIDE (token, arguments)
		if (token == size)
			token = token_item_end(size) - 1;
		else if (token_is(token, "new") ||
		         (token_is(token, "(") && token[-1].kind == TOKEN_WORD))
			return true;
	return false;
}

static bool opens_variable_length(const struct token *token)
{
	return token_is(token, "[") &&
	       (token[1].kind != TOKEN_NUMBER || token->partner != token + 2);
}

/* An array of variable length cannot be a template argument. A lone name may have declared one. */
static bool may_have_variable_length(const struct token *first, const struct token *end)
{
	for (const struct token *token = first; token < end; token++)
		if (opens_variable_length(token))
			return true;
	for (const struct token *token = first - 1; end == first + 1 && token->kind; token--)
		if (token->text == first->text && opens_variable_length(token + 1) &&
		    (token[-1].kind == TOKEN_WORD ? !token_is(token - 1, "new")
		                                  : token_is_any(token - 1, TEXTS("*", ",", ">"))))
			return true;
	return false;
}

/* Gives a type to a direct call of libgc, such as GC_NEW(T). */
static void trace_allocator(struct unit *unit, const struct token *name,
                            const struct allocator *allocator)
{
	bool is_array = strstr(name->text, "calloc");
	const struct token *size = allocator_size(allocator, name),
	                   *keyword = size ? only_sizeof(size, &is_array) : NULL;
	if (!keyword || token_is(keyword + 1, ".") || calls_outside(name + 1, size))
		return;
	const struct token *first = keyword + 1, *end = past_sizeof(keyword);
	if (token_is(first, "("))
		end = first++->partner;
	if (first->marker->is_system || !may_be_repeated(first, end) ||
	    may_have_variable_length(first, end))
		return;
	/* With a single typeof of an expression, g++ would read the brackets as a subscript. */
	g_autofree char *type =
	        spell("__typeof__(__typeof__(", first, end, is_array ? "))[]" : "))");
	unit_wrap(unit, size, token_item_end(size) - 1, emit_cxx_size_opening(unit->emitter, type));
}

static void instrument(struct unit *unit)
{
	const struct token *operator_end = tokens_first(&unit->tokens);
	for (const struct token *token = tokens_first(&unit->tokens); token->kind; token++) {
		/* The text in a decltype may be part of a function's mangled name. */
		if (token_is(token, "decltype") && token_is(token + 1, "("))
			token = token[1].partner;
		if (token > operator_end && allocator_called(token) && token_is(token + 1, "("))
			trace_allocator(unit, token, allocator_called(token));
		if (!token_is(token, "new"))
			continue;
		const struct token *body =
		        token_is(token - 1, "operator") ? body_of_operator(token) : NULL;
		if (body) {
			trace_operator(unit, body);
			operator_end = body->partner;
		} else if (!token_is(token - 1, "operator") && !token->marker->is_system) {
			trace_new(unit, token);
		}
	}
}

const struct host host_cxx = {
        .command = "c++",
        .language = "c++",
        .summary = "run the C++ compiler",
        .variable = "CXX",
        .dialect = {"C++", "c++", "c++-cpp-output", "ii", true},
        .instrument = instrument,
};
