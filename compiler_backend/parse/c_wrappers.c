#include "c_wrappers.h"

#include "c_declarations.h"
#include "wrapper_names.h"

enum { MOST_TYPEDEFS = 8 };

static bool gives_bytes(const struct token *name)
{
	struct c_type type = c_result_at(name);
	const struct c_scope scope = {&(struct function){name, name, name + 1, name}, name};
	for (int steps = 0; type.first && type.pointers <= 1 && steps < MOST_TYPEDEFS; steps++) {
		if (token_is_any(type.last, TEXTS("void", "char")))
			return type.pointers == 1;
		const int pointers = type.pointers;
		if (type.last[-1].kind == TOKEN_WORD &&
		    token_is_any(type.last - 1, TEXTS("struct", "union", "enum")))
			break;
		type = c_find_typedef(&scope, type.last->text);
		type.pointers += pointers;
	}
	return false;
}

/* Whether a parameter is not a pointer. Only types are read, since a prototype may omit names. */
static bool takes_number(const struct token *parameters)
{
	for (const struct token *first = parameters + 1, *end; first < parameters->partner;
	     first = end + 1) {
		bool is_number = !token_is_any(first, TEXTS("void", "...", "."));
		end = token_item_end(first);
		for (const struct token *token = first; token < end; token++)
			is_number &= !token_is_any(token, TEXTS("*", "["));
		if (is_number)
			return true;
	}
	return false;
}

GHashTable *c_wrappers_suspected(const struct tokens *tokens)
{
	GHashTable *names = g_hash_table_new(NULL, NULL);
	for (const struct token *token = tokens_first(tokens); token->kind; token++) {
		if (token->kind == TOKEN_WORD && token_is(token + 1, "(") &&
		    !token->marker->is_system && !g_str_has_prefix(token->text, "GC_") &&
		    !g_str_has_prefix(token->text, "gclife_") &&
		    !g_str_has_prefix(token->text, "__") &&
		    (takes_number(token + 1) || wrapper_is_named_so(token->text)) &&
		    gives_bytes(token))
			g_hash_table_add(names, (void *)token->text);
		token = token->partner && token->partner > token ? token->partner : token;
	}
	return names;
}

static bool is_size_parameter(const struct function *function, const struct token *word)
{
	bool has_size_type = false;
	FOR_EACH_INSIDE (token, function->parameters) {
		has_size_type = !token_is_any(token, TEXTS(",", "*")) &&
		                (has_size_type || wrapper_is_size_type(token->text));
		if (token->text == word->text && token_is_any(token + 1, TEXTS(",", ")")) &&
		    !token_is(token - 1, "*"))
			return has_size_type || wrapper_is_size_name(token->text);
	}
	return false;
}

/* Whether the size can depend on the caller, which a sizeof or a constant cannot. */
static bool has_size_from_caller(const struct function *function, const struct token *arguments)
{
	bool mentions_variable = false,
	     function_has_size = wrapper_is_named_so(function->name->text);
	FOR_EACH_INSIDE (token, function->parameters)
		function_has_size |=
		        token->kind == TOKEN_WORD && is_size_parameter(function, token);
	FOR_EACH_INSIDE (token, arguments) {
		if (token_is(token, "sizeof") && token_is(token + 1, "("))
			token = token[1].partner;
		else if (token_is(token, "sizeof"))
			token += 1 + token_is(token + 1, "*");
		else
			mentions_variable |= token->kind == TOKEN_WORD &&
			                     !token_is_any(token - 1, TEXTS(".", "->"));
	}
	return function_has_size && mentions_variable;
}

/* Goes back to the `return` or `=` that receives a call's result, or to the statement's start. */
static const struct token *receiver_of(const struct token *callee)
{
	const struct token *token = callee - 1;
	while (token->kind && !token_is_any(token, TEXTS("return", "=", ";", "{", "}")))
		token = (token_is_any(token, TEXTS(")", "]")) ? token->partner : token) - 1;
	return token;
}

static bool returns(const struct function *function, const struct token *variable)
{
	bool is_in_return = false;
	FOR_EACH_INSIDE (token, function->body) {
		is_in_return = token_is(token, "return") || (is_in_return && !token_is(token, ";"));
		if (is_in_return && token->text == variable->text &&
		    !token_is_any(token + 1, TEXTS("[", ".")))
			return true;
	}
	return false;
}

bool c_wrappers_passes_on(const struct function *function, const struct token *callee)
{
	const struct token *receiver = receiver_of(callee),
	                   *arguments = token_is(callee + 1, "(") ? callee + 1 : callee + 2;
	return has_size_from_caller(function, arguments) &&
	       (token_is(receiver, "return") ||
	        (token_is(receiver, "=") && receiver[-1].kind == TOKEN_WORD &&
	         !token_is_any(receiver - 2, TEXTS(".", "->")) && returns(function, receiver - 1)));
}
