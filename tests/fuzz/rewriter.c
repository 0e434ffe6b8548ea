/* The lexer, and each host's rewriter. The input is C, and its last byte picks the host. */
#include "fuzz.h"

#include "host.h"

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
	g_autoptr(GString) result = unit_rewrite(
	        text, length, "input.c", host, TRACE_OBJECTS | TRACE_CALLS | TRACE_SHAPES, &error);
	g_assert(!(result && error));
	if (!result || memmem(text, length, "<gclife>", strlen("<gclife>")))
		return;
	const char *end = memmem(result->str, result->len, epilogue, strlen(epilogue));
	g_assert(end && count_lines(result->str, (size_t)(end - result->str)) ==
	                        count_lines(text, length));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size)
		return 0;
	g_autofree char *text = memcpy(g_malloc0(size), data, size - 1);
	check_tokens(text, size - 1);
	check_rewrite(text, size - 1, hosts[data[size - 1] % g_strv_length((char **)hosts)]);
	g_free(host_unmangle("", text));
	return 0;
}
