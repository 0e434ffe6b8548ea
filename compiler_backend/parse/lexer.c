#include "lexer.h"

enum { END = -1, MAX_RAW_DELIMITER = 16 };

struct lexer {
	const char *text;
	size_t length, at;
	unsigned line;
	const struct marker *marker;
	const char *comment;
	GString *spelling;
	GHashTable *file_macros; /* generators may write a macro for the file, as in #line 7 FX_3 */
	struct tokens *tokens;
};

static int byte_at(const struct lexer *lexer, size_t offset)
{
	return lexer->at + offset < lexer->length ? (unsigned char)lexer->text[lexer->at + offset]
	                                          : END;
}

/* Skips any line splices, and returns the next character. */
static int peek(struct lexer *lexer)
{
	while (byte_at(lexer, 0) == '\\') {
		size_t newline = byte_at(lexer, 1) == '\r' ? 2 : 1;
		if (byte_at(lexer, newline) != '\n')
			break;
		lexer->at += newline + 1;
		lexer->line++;
	}
	return byte_at(lexer, 0);
}

static int take(struct lexer *lexer)
{
	int c = peek(lexer);
	if (c == END)
		return c;
	lexer->at++;
	lexer->line += c == '\n';
	g_string_append_c(lexer->spelling, (char)c);
	return c;
}

static bool take_if(struct lexer *lexer, int wanted)
{
	return peek(lexer) == wanted && take(lexer);
}

static int peek_second(const struct lexer *lexer)
{
	struct lexer ahead = *lexer;
	peek(&ahead);
	ahead.at++;
	return peek(&ahead);
}

static bool is_word_character(int c)
{
	return c != END && (g_ascii_isalnum(c) || c == '_' || c == '$' || c >= 0x80);
}

/* gcc's preprocessor escapes the non-ASCII letters of a name, as in gr\U000000f6sse. */
static bool take_universal_character(struct lexer *lexer)
{
	const size_t digits = peek(lexer) != '\\'        ? 0
	                      : byte_at(lexer, 1) == 'u' ? 4
	                      : byte_at(lexer, 1) == 'U' ? 8
	                                                 : 0;
	gunichar character = 0;
	for (size_t i = 0; i < digits; i++) {
		if (!g_ascii_isxdigit(byte_at(lexer, 2 + i)))
			return false;
		character = character << 4 |
		            (gunichar)g_ascii_xdigit_value((char)byte_at(lexer, 2 + i));
	}
	if (!g_unichar_validate(character) || !is_word_character((int)character))
		return false;
	g_string_append_unichar(lexer->spelling, character);
	lexer->at += 2 + digits;
	return true;
}

static void take_comment(struct lexer *lexer)
{
	take(lexer);
	bool is_block = take(lexer) == '*';
	g_string_truncate(lexer->spelling, 0);
	while (peek(lexer) != END &&
	       !(is_block ? peek(lexer) == '*' && peek_second(lexer) == '/' : peek(lexer) == '\n'))
		take(lexer);
	lexer->comment = g_string_chunk_insert(lexer->tokens->texts, lexer->spelling->str);
	if (is_block) {
		take(lexer);
		take(lexer);
	}
}

/* Stops at a newline, which ends a directive. */
static void skip_blanks(struct lexer *lexer)
{
	for (int c; (c = peek(lexer)) != END && c != '\n';)
		if (c == '/' && (peek_second(lexer) == '*' || peek_second(lexer) == '/'))
			take_comment(lexer);
		else if (g_ascii_isspace(c) || c == '\v' || c == '\0')
			lexer->at++;
		else
			break;
}

/* An unclosed quote, as in prose under #if 0, ends with its line. */
static void take_quoted(struct lexer *lexer)
{
	int quote = take(lexer);
	for (int c; (c = peek(lexer)) != END && c != '\n' && take(lexer) != quote;)
		if (c == '\\')
			take(lexer);
}

/* GNU C has the raw strings of C++. */
static bool take_raw_string(struct lexer *lexer)
{
	if (!g_strv_contains(TEXTS("R", "LR", "uR", "UR", "u8R"), lexer->spelling->str) ||
	    peek(lexer) != '"')
		return false;
	const char *start = lexer->text + lexer->at + 1, *end = lexer->text + lexer->length;
	const char *open = memchr(start, '(', MIN((size_t)(end - start), MAX_RAW_DELIMITER + 1));
	if (!open)
		return false;
	g_autofree char *closing = g_strdup_printf(")%.*s\"", (int)(open - start), start);
	const char *close = memmem(open, (size_t)(end - open), closing, strlen(closing));
	if (!close)
		return false;
	for (; lexer->text + lexer->at < close + strlen(closing); lexer->at++)
		lexer->line += lexer->text[lexer->at] == '\n';
	return true;
}

static void take_number(struct lexer *lexer)
{
	for (int last = take(lexer), c;; last = take(lexer)) {
		c = peek(lexer);
		bool is_sign = (c == '+' || c == '-') && strchr("eEpP", last);
		bool is_separator = c == '\'' && g_ascii_isxdigit(peek_second(lexer));
		if (!is_word_character(c) && c != '.' && !is_sign && !is_separator)
			return;
	}
}

static void take_punctuation(struct lexer *lexer)
{
	static const char digraphs[][4] = {"<%{", "%>}", "<:[", ":>]"};
	int c = take(lexer);
	const bool opens_template = c == '<' && peek(lexer) == ':' && peek_second(lexer) == ':';
	for (size_t i = 0; i < G_N_ELEMENTS(digraphs) && !opens_template; i++)
		if (c == digraphs[i][0] && take_if(lexer, digraphs[i][1])) {
			g_string_assign(lexer->spelling, &digraphs[i][2]);
			return;
		}
	/*
	 * Operators are joined only where a part could be mistaken for an assignment or member
	 * access.
	 */
	if (!(c == '-' && take_if(lexer, '>')) && c && strchr("=!<>+-*/%&|^", c))
		take_if(lexer, '=');
}

static enum token_kind take_token(struct lexer *lexer)
{
	int c = peek(lexer);
	if (c == END || c == '\n')
		return TOKEN_END;
	if (g_ascii_isdigit(c) || (c == '.' && g_ascii_isdigit(peek_second(lexer)))) {
		take_number(lexer);
		return TOKEN_NUMBER;
	}
	if (is_word_character(c) || take_universal_character(lexer)) {
		while (is_word_character(peek(lexer)) ? take(lexer)
		                                      : take_universal_character(lexer))
			continue;
		return take_raw_string(lexer) ? TOKEN_STRING : TOKEN_WORD;
	}
	if (c == '"' || c == '\'') {
		take_quoted(lexer);
		return c == '"' ? TOKEN_STRING : TOKEN_NUMBER;
	}
	take_punctuation(lexer);
	return TOKEN_PUNCTUATION;
}

/* Returns TOKEN_END at the end of the line. */
static struct token next_in_line(struct lexer *lexer)
{
	skip_blanks(lexer);
	g_string_truncate(lexer->spelling, 0);
	struct token token = {.start = lexer->at, .line = lexer->line, .marker = lexer->marker};
	token.kind = take_token(lexer);
	token.end = lexer->at;
	token.text = g_string_chunk_insert_const(lexer->tokens->texts, lexer->spelling->str);
	return token;
}

char *token_string_value(const char *literal)
{
	size_t length = strlen(literal);
	if (length < 2 || literal[0] != '"' || literal[length - 1] != '"')
		return g_strdup("");
	g_autofree char *inside = g_strndup(literal + 1, length - 2);
	/* An odd backslash at the end means that the literal was never closed. */
	size_t backslashes = 0;
	while (backslashes < length - 2 && inside[length - 3 - backslashes] == '\\')
		backslashes++;
	return backslashes % 2 ? g_strdup("") : g_strcompress(inside);
}

static void set_marker(struct lexer *lexer, const char *file, unsigned line, bool is_system)
{
	struct marker *marker = g_new(struct marker, 1);
	*marker = (struct marker){g_string_chunk_insert_const(lexer->tokens->texts, file), line,
	                          is_system};
	g_ptr_array_add(lexer->tokens->markers, marker);
	lexer->marker = marker;
	lexer->line = line;
}

static void read_directive(struct lexer *lexer)
{
	struct token first = next_in_line(lexer);
	if (token_is(&first, "line"))
		first = next_in_line(lexer);
	struct token second = next_in_line(lexer), third = next_in_line(lexer);
	bool is_system = false;
	for (struct token flag = third; flag.kind != TOKEN_END; flag = next_in_line(lexer))
		is_system |= token_is(&flag, "3");
	take(lexer);
	if (token_is(&first, "define") && third.kind == TOKEN_STRING)
		g_hash_table_insert(lexer->file_macros, (void *)second.text, (void *)third.text);
	if (first.kind != TOKEN_NUMBER)
		return;
	const char *literal = second.kind == TOKEN_STRING
	                              ? second.text
	                              : g_hash_table_lookup(lexer->file_macros, second.text);
	g_autofree char *file =
	        literal ? token_string_value(literal) : g_strdup(lexer->marker->file);
	set_marker(lexer, file, (unsigned)g_ascii_strtoull(first.text, NULL, 10), is_system);
}

static void read_line(struct lexer *lexer)
{
	struct token token = next_in_line(lexer);
	if (token_is(&token, "#")) {
		read_directive(lexer);
		return;
	}
	for (; token.kind != TOKEN_END; token = next_in_line(lexer)) {
		token.comment = g_steal_pointer(&lexer->comment);
		g_array_append_val(lexer->tokens->array, token);
	}
	take(lexer);
}

static void add_end(struct lexer *lexer)
{
	struct token end = {.text = "",
	                    .start = lexer->at,
	                    .end = lexer->at,
	                    .line = lexer->line,
	                    .marker = lexer->marker};
	g_array_append_val(lexer->tokens->array, end);
}

void tokens_read(struct tokens *tokens, const char *text, size_t length, const char *file)
{
	*tokens = (struct tokens){g_array_new(FALSE, FALSE, sizeof(struct token)),
	                          g_string_chunk_new(1 << 16),
	                          g_ptr_array_new_with_free_func(g_free)};
	g_autoptr(GString) spelling = g_string_new(NULL);
	g_autoptr(GHashTable) file_macros = g_hash_table_new(NULL, NULL);
	struct lexer lexer = {.text = text,
	                      .length = length,
	                      .spelling = spelling,
	                      .file_macros = file_macros,
	                      .tokens = tokens};
	set_marker(&lexer, file, 1, false);
	add_end(&lexer);
	while (peek(&lexer) != END)
		read_line(&lexer);
	add_end(&lexer);
}

void tokens_clear(struct tokens *tokens)
{
	g_array_unref(tokens->array);
	g_string_chunk_free(tokens->texts);
	g_ptr_array_unref(tokens->markers);
}
