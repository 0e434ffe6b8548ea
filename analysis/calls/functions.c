#include "functions.h"

#include "names/homonyms.h"
#include "names/units.h"
#include "pattern.h"
#include "symbols/symbols.h"
#include "text/text.h"

#define FOR_EACH_PATTERN(item, patterns)                                                           \
	for (struct traced_pattern *item = (void *)(patterns)->data,                               \
	                           *end = item + (patterns)->len;                                  \
	     item < end; item++)

static struct traced_function *find(struct process *process, uint64_t key)
{
	return g_hash_table_lookup(process_calls(process)->functions, GSIZE_TO_POINTER(key));
}

static struct traced_function *add(struct process *process, uint64_t key,
                                   const struct traced_function *given)
{
	struct traced_function *function = g_memdup2(given, sizeof *given);
	function->seen_at = process->last_time;
	GHashTable *firsts = model_call_book(process->model)->functions;
	g_autofree char *description = g_strdup_printf(
	        "%p %p %p %p %u %d", (const void *)given->homonym, (const void *)given->module,
	        (const void *)given->name, (const void *)given->file, given->line, given->arity);
	if (!(function->first = g_hash_table_lookup(firsts, description))) {
		function->first = function;
		g_hash_table_insert(firsts, g_steal_pointer(&description), function);
	}
	g_hash_table_insert(process->calls->functions, GSIZE_TO_POINTER(key), function);
	return function;
}

static void enter_label(struct model *model, struct traced_function *function,
                        const struct home *home)
{
	g_autofree char *label = function_label(function);
	const struct plain_name name = {NAME_CALL, model_text(model, label), 0,
	                                strlen(function->module)};
	function->homonym = homonyms_enter(model, name, home);
}

void function_define(struct process *process, struct traced_function function,
                     const char *source_mark)
{
	struct home home = {.path = home_path(process->model, function.file, false)};
	if (home_from_mark(process, source_mark, &home) || *function.file)
		enter_label(process->model, &function, &home);
	function.kinds = GCLIFE_ALL_KINDS;
	function.address = function.id;
	if (!find(process, function.id))
		add(process, function.id, &function);
}

const struct traced_function *function_numbered(struct process *process, uint32_t id)
{
	if (!find(process, id)) {
		g_autofree char *name =
		        g_strdup_printf("(function %u of process %d)", id, process->pid);
		const char *none = model_text(process->model, "");
		function_define(process,
		                (struct traced_function){.module = none,
		                                         .name = model_text(process->model, name),
		                                         .file = none,
		                                         .host = none,
		                                         .arity = -1,
		                                         .id = id},
		                "");
		process->calls->damaged++;
	}
	return find(process, id);
}

/* A function's module is its file's name without the extension, as the backend defines it for C. */
static const char *module_of(struct model *model, const struct location *location)
{
	g_autofree char *name =
	        g_strdup(basename(location->file ? location->file : location->module));
	char *dot = location->file ? strrchr(name, '.') : strstr(name, ".so");
	if (dot && dot > name)
		*dot = 0;
	return model_text(model, name);
}

static struct traced_function describe(struct process *process, uint64_t address)
{
	struct model *model = process->model;
	struct symbols *symbols = model_call_book(model)->symbols;
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	const struct frame code = process_frame(process, address);
	const int arity = symbols_locate_function(symbols, code, locations);
	const struct location *location = &g_array_index(locations, struct location, 0);
	struct traced_function function = {
	        .module = module_of(model, location),
	        .name = location->function,
	        .file = model_text(model, location->file ? location->file : ""),
	        .host = "",
	        .line = (unsigned)location->line,
	        .arity = arity,
	        .address = address};
	struct home home;
	if (units_function_home((struct unit_address){process, code}, UINT_MAX, &home))
		enter_label(model, &function, &home);
	return function;
}

/* The runtime cannot match functions whose names it lacks, so the patterns are applied here. */
static unsigned kinds_for(struct calls *calls, const struct traced_function *function)
{
	const struct gclife_function is = {.module = function->module,
	                                   .name = function->name,
	                                   .parameters = "",
	                                   .arity = function->arity};
	unsigned kinds = calls->patterns->len ? 0 : GCLIFE_ALL_KINDS;
	FOR_EACH_PATTERN (set, calls->patterns) {
		struct pattern pattern;
		if (set->matched < 0 || pattern_parse(&pattern, set->text) || pattern.term_count ||
		    !pattern_matches(&pattern, &is))
			continue;
		kinds |= set->kind;
		set->matched++;
	}
	return kinds;
}

const struct traced_function *function_at(struct process *process, uint64_t key, uint64_t address)
{
	const struct traced_function *known = find(process, key);
	if (known)
		return known;
	struct traced_function function = describe(process, address);
	function.id = (uint32_t)key;
	function.kinds = kinds_for(process->calls, &function);
	return add(process, key, &function);
}

void pattern_note(struct process *process, struct traced_pattern pattern)
{
	GArray *patterns = process_calls(process)->patterns;
	FOR_EACH_PATTERN (set, patterns) {
		if (set->text == pattern.text && set->kind == pattern.kind) {
			set->matched = MAX(set->matched, pattern.matched);
			return;
		}
	}
	g_array_append_val(patterns, pattern);
}

int64_t pattern_matched(const struct model *model, unsigned kind, const char *text)
{
	int64_t most = INT64_MIN;
	FOR_EACH (struct process, process, model->processes) {
		if (!process->calls)
			continue;
		FOR_EACH_PATTERN (set, process->calls->patterns)
			if (set->kind == kind && strcmp(set->text, text) == 0)
				most = MAX(most, set->matched);
	}
	return most;
}

char *patterns_text(const struct model *model)
{
	GString *text = g_string_new(NULL);
	g_autoptr(GHashTable) kinds_shown = g_hash_table_new(NULL, NULL);
	FOR_EACH (struct process, process, model->processes) {
		if (!process->calls)
			continue;
		FOR_EACH_PATTERN (set, process->calls->patterns) {
			const unsigned shown =
			        GPOINTER_TO_UINT(g_hash_table_lookup(kinds_shown, set->text));
			const int64_t matched =
			        shown & set->kind ? 0
			                          : pattern_matched(model, set->kind, set->text);
			g_hash_table_insert(kinds_shown, (void *)set->text,
			                    GUINT_TO_POINTER(shown | set->kind));
			if (matched <= 0)
				continue;
			g_string_append_printf(text, "%s ", kind_names[__builtin_ctz(set->kind)]);
			text_append_argument(text, set->text);
			g_string_append_printf(text, " matched %s function%s\n",
			                       text_count((double)matched).text,
			                       matched == 1 ? "" : "s");
		}
	}
	return g_string_free(text, FALSE);
}

char *function_label(const struct traced_function *function)
{
	if (function->homonym)
		return g_strdup(homonym_name(function->homonym));
	GString *label = g_string_new(function->module);
	g_string_append_printf(label, "%s%s", label->len ? ":" : "", function->name);
	if (function->arity >= 0)
		g_string_append_printf(label, "/%d", function->arity);
	return g_string_free(label, FALSE);
}
