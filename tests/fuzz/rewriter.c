/*
 * The lexer, and each host's rewriter. The last byte picks the host, and whether the others are C
 * as it is, or stand for words.
 */
#include "fuzz.h"

#include "hosts/host.h"

static size_t count_lines(const char *text, size_t length)
{
	size_t count = 0;
	for (size_t i = 0; i < length; i++)
		count += text[i] == '\n';
	return count;
}

static void check_tokens(const char *text, size_t length)
{
	struct tokens tokens;
	tokens_read(&tokens, text, length, "input.c");
	size_t end = 0;
	for (const struct token *token = &g_array_index(tokens.array, struct token, 1); token->kind;
	     token++) {
		g_assert(end <= token->start && token->start < token->end && token->end <= length);
		end = token->end;
		if (token->kind == TOKEN_STRING)
			g_free(token_string_value(token->text));
	}
	tokens_clear(&tokens);
}

/* Every line keeps its number. */
static void check_rewrite(const char *text, size_t length, const struct host *host)
{
	static const char epilogue[] = "\n# 1 \"<gclife>\"";
	g_autoptr(GError) error = NULL;
	g_autoptr(GString) result =
	        host_rewrite(text, length, "input.c", host,
	                     TRACE_OBJECTS | TRACE_CALLS | TRACE_SHAPES, NULL, &error);
	g_assert(!(result && error));
	if (!result || memmem(text, length, "<gclife>", strlen("<gclife>")))
		return;
	const char *end = memmem(result->str, result->len, epilogue, strlen(epilogue));
	g_assert(end && count_lines(result->str, (size_t)(end - result->str)) ==
	                        count_lines(text, length));
}

/* A ')' closes whichever bracket is open. */
static GString *take_source(struct input input)
{
	static const char *const words[] = {"(",
	                                    "(",
	                                    "{",
	                                    "[",
	                                    ")",
	                                    ")",
	                                    ")",
	                                    ")",
	                                    ";",
	                                    ";",
	                                    ",",
	                                    "*",
	                                    "=",
	                                    ".",
	                                    "->",
	                                    ":",
	                                    "\n",
	                                    "\\\n",
	                                    "p ",
	                                    "f ",
	                                    "int ",
	                                    "void ",
	                                    "struct ",
	                                    "typedef ",
	                                    "static ",
	                                    "sizeof ",
	                                    "return ",
	                                    "...",
	                                    "8 ",
	                                    "\"a\"",
	                                    "/* c */",
	                                    "\n#line 3 \"a.nim\"\n",
	                                    "__attribute__",
	                                    "setjmp(",
	                                    "GC_malloc(",
	                                    "GC_realloc(",
	                                    "newObj(",
	                                    "nit_alloc(",
	                                    "NEW_x",
	                                    "N_NIMCALL(",
	                                    "NTI.name=\"ref A\"",
	                                    "void g(int n) {"};
	static const char pairs[] = "()[]{}";
	GString *text =
	        g_string_prepend(take_text(&input, words, G_N_ELEMENTS(words)), "int f(int n) {");
	g_autoptr(GString) closings = g_string_new(NULL);
	for (char *at = text->str; *at; at++)
		if (strchr("([{", *at)) {
			g_string_prepend_c(closings, strchr(pairs, *at)[1]);
		} else if (*at == ')') {
			*at = *(closings->len ? closings->str : ";");
			g_string_erase(closings, 0, closings->len > 0);
		}
	return g_string_append(text, closings->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size--)
		return 0;
	g_autoptr(GString) source = data[size] > INT8_MAX
	                                    ? take_source((struct input){data, data + size})
	                                    : g_string_new_len((const char *)data, (gssize)size);
	g_autofree char *text = g_memdup2(source->str, source->len + 1); /* with no room to spare */
	check_tokens(text, source->len);
	const struct host *host = hosts[data[size] % g_strv_length((char **)hosts)];
	check_rewrite(text, source->len, host->instrument ? host : &host_c);
	g_free(host_unmangle("", text));
	return 0;
}
