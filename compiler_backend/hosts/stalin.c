/*
 * Stalin, a Scheme compiler. Its C calls libgc directly, below a comment that gives the
 * expression's number and usually its place, as in `x18347 pairs.sc:4:133`. Its types are only
 * numbers, so objects are named by their sites.
 */
#include "host.h"
#include "rewrite/allocators.h"
#include "rewrite/breakpoints.h"

#define PLACE_PATTERN "^ x\\d+ (.+):(\\d+):\\d+ $"

struct place {
	char *file;
	unsigned line;
};

static void read_place(GRegex *pattern, const char *comment, struct place *place)
{
	g_autoptr(GMatchInfo) match = NULL;
	if (!comment || !g_regex_match(pattern, comment, 0, &match))
		return;
	g_autofree char *line = g_match_info_fetch(match, 2);
	g_free(place->file);
	*place = (struct place){g_match_info_fetch(match, 1),
	                        (unsigned)g_ascii_strtoull(line, NULL, 10)};
}

/* The comment above a function reads `NUMBERS[12]`. */
static char *procedure_name(const struct function *function)
{
	const char *comment = function->first->comment;
	const char *number = comment ? strrchr(comment, '[') : NULL;
	g_autofree char *name =
	        number ? g_strstrip(g_ascii_strdown(comment, number - comment)) : NULL;
	return g_strdup(name && *name ? name : function->name->text);
}

/* Inlined library code has no place of its own, so it gets the place of the previous expression. */
static void instrument_function(struct unit *unit, const struct function *function, GRegex *pattern)
{
	g_autofree char *procedure = procedure_name(function);
	struct place place = {0};
	FOR_EACH_INSIDE (token, function->body) {
		read_place(pattern, token->comment, &place);
		const struct allocator *allocator = allocator_called(token);
		if (allocator)
			allocator_trace(
			        unit, allocator, token,
			        gclife_emit_site(unit->emitter, NULL,
			                         place.file ? place.file : token->marker->file,
			                         place.file ? place.line : token->line, procedure),
			        false);
	}
	g_free(place.file);
}

static void instrument(struct unit *unit)
{
	g_autoptr(GRegex) pattern = g_regex_new(PLACE_PATTERN, G_REGEX_RAW, 0, NULL);
	FOR_EACH_FUNCTION (function, unit)
		instrument_function(unit, function, pattern);
}

/* A procedure's place is that of its first expression. A procedure with none is the library's. */
static bool name_procedure(const struct function *function, struct source_name *source,
                           void *pattern)
{
	struct place place = {0};
	FOR_EACH_INSIDE (token, function->body)
		if (!place.file)
			read_place(pattern, token->comment, &place);
	if (place.file)
		*source = (struct source_name){procedure_name(function), place.file, place.line,
		                               NULL};
	return place.file;
}

static void add_breakpoints(struct unit *unit)
{
	g_autoptr(GRegex) pattern = g_regex_new(PLACE_PATTERN, G_REGEX_RAW, 0, NULL);
	breakpoints_add(unit, name_procedure, pattern, false);
}

static bool generated(const char *path)
{
	g_autofree char *source = g_strdup_printf("%.*s.sc", (int)strlen(path) - 2, path);
	return g_file_test(source, G_FILE_TEST_EXISTS);
}

static bool prepare(struct launch *launch, G_GNUC_UNUSED GError **error)
{
	g_autofree char *compiler = launch_take(launch, "-cc");
	if (compiler)
		launch_set(launch, WRAPPER_ENV_CC, compiler);
	/* Without these, objects go on the stack or into regions, and never reach libgc. */
	for (const char *const *option = TEXTS("-dc", "-dH"); *option; option++)
		if (!launch_has(launch, *option))
			launch_insert(launch, TEXTS(*option));
	launch_insert(launch, TEXTS("-cc", WRAPPER_GCC));
	launch_use_wrappers(launch, "stalin");
	return true;
}

const struct host host_stalin = {
        .command = "stalin",
        .language = "stalin",
        .summary = "run the Stalin Scheme compiler",
        .variable = "STALIN",
        .prepare = prepare,
        .generated = generated,
        .instrument = instrument,
        .add_breakpoints = add_breakpoints,
};
