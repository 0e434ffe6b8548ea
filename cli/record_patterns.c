#include "record_patterns.h"

#include "calls/functions.h"
#include "cli.h"
#include "failure.h"
#include "load/reader.h"
#include "pattern.h"
#include "text/text.h"

/* In the order of the bits of enum gclife_kind. */
static const char *const options[] = {"--count", "--time", "--calls"};

static char *const *patterns_for(const struct record_settings *settings, unsigned kind)
{
	static char *const none[] = {NULL};
	return settings->patterns[kind] ? settings->patterns[kind] : none;
}

bool record_patterns_exist(const struct record_settings *settings)
{
	return settings->patterns[0] || settings->patterns[1] || settings->patterns[2];
}

#define FOR_EACH_PATTERN(kind, text, settings)                                                     \
	for (unsigned kind = 0; kind < G_N_ELEMENTS(options); kind++)                              \
		for (char *const *text = patterns_for(settings, kind); *text; text++)

bool record_patterns_check(const struct record_settings *settings, GError **error)
{
	FOR_EACH_PATTERN (kind, text, settings) {
		struct pattern pattern;
		/* A line break separates patterns in the environment. */
		const char *fault =
		        pattern_parse(&pattern, g_strstrip(g_strdelimit(*text, "\r\n", ' ')));
		if (fault)
			return fail(error, "%s '%s' is not a valid pattern: %s", options[kind],
			            *text, fault);
	}
	return true;
}

static int64_t matched(const struct model *model, unsigned kind, const char *text)
{
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	return pattern_matched(model, 1U << kind, valid);
}

static const struct record_settings *awaited;

static bool all_have_matched(const struct model *model)
{
	FOR_EACH_PATTERN (kind, text, awaited)
		if (matched(model, kind, *text) <= 0)
			return false;
	return true;
}

static void warn(unsigned kind, const char *text, int64_t count)
{
	g_autoptr(GString) option = g_string_new(options[kind]);
	text_append_argument(g_string_append_c(option, ' '), text);
	if (count == INT64_MIN)
		say("warning: %s matched no function: build the program with --trace=calls or "
		    "-finstrument-functions",
		    option->str);
	else if (count < 0)
		say("warning: %s could not be set: the program had no room for it", option->str);
	else if (!count)
		say("warning: %s matched no function", option->str);
}

void record_patterns_warn(const struct record_settings *settings, char *folder)
{
	if (!folder || !record_patterns_exist(settings))
		return;
	awaited = settings;
	const struct interests interests = {.unmangle = host_unmangle,
	                                    .has_enough = all_have_matched};
	g_autoptr(GError) unread = NULL; /* the summary reports this error */
	struct model *model = reader_read((char *[]){folder, NULL}, &interests, NULL, &unread);
	if (model)
		FOR_EACH_PATTERN (kind, text, settings)
			warn(kind, *text, matched(model, kind, *text));
	model_free(model);
}
