#include "json.h"

#include "text.h"

json_int_t whole_number(double value)
{
	return (json_int_t)CLAMP(value + 0.5, 0, 0x1p62);
}

json_int_t exact_number(uint64_t value)
{
	return (json_int_t)MIN(value, (uint64_t)INT64_MAX);
}

json_t *texts_json(const GPtrArray *texts)
{
	json_t *array = json_array();
	for (unsigned i = 0; i < texts->len; i++)
		json_array_append_new(array, json_string(texts->pdata[i]));
	return array;
}

GString *format_json(json_t *value, size_t flags)
{
	char *dumped = json_dumps(value, JSON_INDENT(1) | flags);
	GString *text = dumped ? g_string_new(NULL) : NULL;
	if (dumped)
		text_append_json(text, dumped, strlen(dumped));
	free(dumped);
	json_decref(value);
	return text;
}

char *finish_json(json_t *root)
{
	GString *text = format_json(root, 0);
	return text ? g_string_free(g_string_append_c(text, '\n'), FALSE) : NULL;
}
