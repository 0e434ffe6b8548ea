#include "facts.h"

#define NO_TEXT "\\N"

static void append_escaped(GString *out, const char *text)
{
	for (size_t plain; *text; text += plain + !!text[plain]) {
		plain = strcspn(text, "\\\t\n");
		g_string_append_len(out, text, (gssize)plain);
		if (text[plain])
			g_string_append(out, text[plain] == '\t'   ? "\\t"
			                     : text[plain] == '\n' ? "\\n"
			                                           : "\\\\");
	}
}

void fact_put_number(GString *answer, uint64_t number)
{
	g_string_append_printf(answer, "\t%" G_GUINT64_FORMAT, number);
}

void fact_put_text(GString *answer, const char *text)
{
	g_string_append(answer, text ? "\t" : "\t" NO_TEXT);
	append_escaped(answer, text ? text : "");
}

char *fact_question(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	GString *question = g_string_new(NULL);
	append_escaped(question, text);
	return g_string_free(question, FALSE);
}

/* Returns the start of the next field, which ends at `fact->at`. */
static const char *take_field(struct fact *fact)
{
	if (!fact_has_more(fact))
		return NULL;
	const char *start = fact->at + 1;
	fact->at = strchrnul(start, '\t');
	return start;
}

uint64_t fact_take_number(struct fact *fact)
{
	const char *field = take_field(fact);
	return field && g_ascii_isdigit(*field) ? g_ascii_strtoull(field, NULL, 10) : 0;
}

const char *fact_take_text(struct fact *fact, struct model *model)
{
	const char *field = take_field(fact);
	if (!field || g_str_has_prefix(field, NO_TEXT))
		return NULL;
	g_autofree char *text = g_malloc((size_t)(fact->at - field) + 1);
	char *out = text;
	for (; field < fact->at; field++) {
		const bool is_escape = *field == '\\' && field + 1 < fact->at;
		field += is_escape;
		*out++ = (char)(is_escape && *field == 't'   ? '\t'
		                : is_escape && *field == 'n' ? '\n'
		                                             : *field);
	}
	*out = '\0';
	return g_string_chunk_insert_const(model->texts, text);
}
