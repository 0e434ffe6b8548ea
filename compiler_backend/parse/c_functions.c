#include "c_functions.h"

#include "failure.h"

static int closing_for(const struct token *token)
{
	static const char pairs[] = "()[]{}";
	const char *bracket =
	        token->kind == TOKEN_PUNCTUATION ? strchr(pairs, token->text[0]) : NULL;
	return bracket && (bracket - pairs) % 2 == 0 ? bracket[1] : '\0';
}

static bool unpaired(const struct token *token, GError **error)
{
	return fail(error, "%s:%u: this '%s' has no matching bracket", token->marker->file,
	            token->line, token->text);
}

bool tokens_pair_brackets(struct tokens *tokens, GError **error)
{
	g_autoptr(GPtrArray) open = g_ptr_array_new();
	for (struct token *token = (struct token *)tokens_first(tokens); token->kind; token++) {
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

/* Finds the parameters in `type (*name(parameters))(…)`, which returns a function pointer. */
static const struct token *inner_parameters(const struct token *open)
{
	const struct token *token = open + 1;
	while (token_is(open + 1, "*") && token_is_any(token, TEXTS("*", "(", "const")))
		token++;
	return token > open + 1 && token->kind == TOKEN_WORD && token_is(token + 1, "(") ? token + 1
	                                                                                 : NULL;
}

/* Recognises `name(` and `MACRO(type, name)(`, and ignores attributes. */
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

GArray *functions_find(const struct tokens *tokens)
{
	GArray *functions = g_array_new(FALSE, FALSE, sizeof(struct function));
	struct function function = {.first = tokens_first(tokens)};
	bool initialises = false, opens_type = false;
	for (const struct token *token = function.first; token->kind; token++) {
		if (token_is(token, "("))
			note_declarator(&function, token);
		initialises |= token_is(token, "=");
		/* In a K&R definition, the body follows the parameters' declarations. */
		bool is_body = token_is(token, "{") && function.name && !initialises &&
		               !opens_type && token_is_any(token - 1, TEXTS(")", "]", ";"));
		if (is_body) {
			function.body = token;
			g_array_append_val(functions, function);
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
	return functions;
}

static bool is_declared_here(const struct token *name)
{
	const struct token *before = name - 1;
	if (before->kind == TOKEN_WORD)
		return !token_is_any(before,
		                     TEXTS("return", "else", "do", "sizeof", "__extension__"));
	return token_is(before, "*") && token_is_any(before - 1, TEXTS("void", "char"));
}

const struct token *token_call(const struct token *name)
{
	if (name->kind != TOKEN_WORD || !token_is(name + 1, "(") ||
	    token_is_any(name - 1, TEXTS(".", "->")) || is_declared_here(name))
		return NULL;
	return name + 1;
}

const struct token *token_item_end(const struct token *first)
{
	const struct token *token = first;
	for (; token->kind && !token_is(token, ",") && !(token->partner && token->partner < token);
	     token++)
		if (token->partner)
			token = token->partner;
	return token;
}

const char *function_first_parameter(const struct function *function)
{
	const struct token *last = token_item_end(function->parameters + 1) - 1;
	return last->kind == TOKEN_WORD && !token_is(last, "void") ? last->text : NULL;
}

static bool is_keyword(const struct token *token)
{
	return token_is_any(token, TEXTS("void", "char", "short", "int", "long", "float", "double",
	                                 "signed", "unsigned", "_Bool", "const", "volatile",
	                                 "restrict", "__restrict", "__restrict__")) ||
	       token_is_any(token - 1, TEXTS("struct", "union", "enum"));
}

const struct token *parameter_declared(const struct token *first, const struct token *end)
{
	const struct token *name = NULL;
	for (const struct token *token = first; token < end; token++) {
		if (token_is_any(token, TEXTS("__attribute__", "__attribute", "__typeof__",
		                              "__typeof", "typeof", "_Atomic")) &&
		    token[1].partner) {
			token = token[1].partner;
		} else if (token_is(token, "(") && token_is(token + 1, "*")) {
			end = token->partner;
			name = NULL;
		} else if (token->partner) {
			token = token->partner;
		} else if (token->kind == TOKEN_WORD) {
			name = token;
		}
	}
	return name && !is_keyword(name) ? name : NULL;
}

bool tokens_have_word(const struct token *first, const struct token *end, const char *const *words)
{
	while (first < end && !token_is_any(first, words))
		first++;
	return first < end;
}
