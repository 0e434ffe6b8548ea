/*
 * Splits C, preprocessed or not, into tokens that record their file and line. It never fails: a
 * character that it does not understand becomes punctuation.
 */
#ifndef GCLIFE_LEXER_H
#define GCLIFE_LEXER_H

#include <glib.h>
#include <stdbool.h>

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_STRING, TOKEN_PUNCTUATION };

/* A #line directive or line marker, or the start of the file. */
struct marker {
	const char *file;
	unsigned line;
	bool is_system; /* the preprocessor says that it is a system header */
};

struct token {
	enum token_kind kind;
	const char *text; /* interned, and without line splices */
	size_t start, end;
	unsigned line;               /* as the compiler counts it, in marker->file */
	const struct marker *marker; /* the last marker before the token */
	const char *comment;         /* the last comment since the previous token, or null */
	struct token *partner;       /* the matching bracket; see c_functions.h */
};

struct tokens {
	GArray *array; /* A TOKEN_END comes first and last, so every token has two neighbours. */
	GStringChunk *texts;
	GPtrArray *markers;
};

void tokens_read(struct tokens *tokens, const char *text, size_t length, const char *file);
void tokens_clear(struct tokens *tokens);

/* Returns the text that a string literal stands for. */
char *token_string_value(const char *literal);

static inline const struct token *tokens_first(const struct tokens *tokens)
{
	return &g_array_index(tokens->array, struct token, 1);
}

static inline bool token_is(const struct token *token, const char *text)
{
	return strcmp(token->text, text) == 0;
}

static inline bool token_is_any(const struct token *token, const char *const *texts)
{
	return g_strv_contains(texts, token->text);
}

static inline bool text_matches(const char *pattern, const char *text)
{
	return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* A list of texts that ends in null. */
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

#endif
