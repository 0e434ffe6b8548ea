#include "settings.h"

#include "text/text.h"

enum { SETTINGS = 3 };

struct setting {
	const char *name;
	struct figure value; /* empty if it is not set */
};

static struct figure as_libgc_reads(uint64_t number, bool is_size)
{
	struct figure figure = {""};
	int unit = 0;
	for (; is_size && number && unit < 3 && number % 1024 == 0; unit++)
		number /= 1024;
	if (number)
		g_snprintf(figure.text, sizeof figure.text, "%" G_GUINT64_FORMAT "%.*s", number,
		           unit > 0, &" KMG"[unit]);
	return figure;
}

static void spell(struct gc_settings settings, struct setting all[SETTINGS])
{
	all[0] = (struct setting){TUNE_INITIAL_HEAP, as_libgc_reads(settings.initial_heap, true)};
	all[1] = (struct setting){TUNE_DIVISOR, as_libgc_reads(settings.divisor, false)};
	all[2] = (struct setting){TUNE_MAXIMUM_HEAP, as_libgc_reads(settings.maximum_heap, true)};
}

char *tune_environment(struct gc_settings settings)
{
	struct setting all[SETTINGS];
	GString *text = g_string_new(NULL);
	spell(settings, all);
	for (size_t i = 0; i < SETTINGS; i++)
		if (*all[i].value.text)
			g_string_append_printf(text, "%s%s=%s", text->len ? " " : "", all[i].name,
			                       all[i].value.text);
	return g_string_free(text, FALSE);
}

json_t *tune_settings_json(struct gc_settings settings)
{
	struct setting all[SETTINGS];
	json_t *object = json_object();
	spell(settings, all);
	for (size_t i = 0; i < SETTINGS; i++)
		if (*all[i].value.text)
			json_object_set_new(object, all[i].name, json_string(all[i].value.text));
	return object;
}

uint64_t tune_next_size(uint64_t size)
{
	const uint64_t least = UINT64_C(1) << 20;
	uint64_t next = least;
	while (next <= size && next < UINT64_MAX / 2)
		next += MAX((UINT64_C(1) << (g_bit_storage(next) - 1)) / 2, least);
	return next;
}
