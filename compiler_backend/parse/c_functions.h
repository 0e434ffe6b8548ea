/* Finds the coarse structure of C among its tokens: brackets, functions, calls and lists. */
#ifndef GCLIFE_C_FUNCTIONS_H
#define GCLIFE_C_FUNCTIONS_H

#include "lexer.h"

struct function {
	const struct token *first; /* of the definition */
	const struct token *name;
	const struct token *parameters; /* the opening parenthesis */
	const struct token *body;       /* the opening brace */
};

/* Sets each bracket's `partner`, which everything below needs. The error names a file and line. */
bool tokens_pair_brackets(struct tokens *tokens, GError **error);
/* Returns the function definitions, as an array of struct function. */
GArray *functions_find(const struct tokens *tokens);

/* If `name`, in a function's body, is being called, returns the parenthesis after it. */
const struct token *token_call(const struct token *name);
/* Returns the comma or closing bracket that ends the list item which starts at `first`. */
const struct token *token_item_end(const struct token *first);
/* Returns the name of a function's first parameter, or null if it has no parameters. */
const char *function_first_parameter(const struct function *function);
/* Returns the name that a parameter's declaration declares, or null. */
const struct token *parameter_declared(const struct token *first, const struct token *end);
bool tokens_have_word(const struct token *first, const struct token *end, const char *const *words);

#define FOR_EACH_INSIDE(item, opening)                                                             \
	for (const struct token *item = (opening) + 1; item < (opening)->partner; item++)

#endif
