/* gclife calls */
#include "calls/call_log.h"
#include "calls/call_table.h"
#include "cli.h"
#include "failure.h"
#include "read_traces.h"
#include "report/report.h"

enum { EVENTS_SHOWN = 1000, NOT_GIVEN = INT_MIN };

struct choices {
	gboolean json, events;
	char *by;
	int top;
};

static unsigned most(const struct choices *choices, unsigned usually)
{
	if (choices->top == NOT_GIVEN)
		return usually;
	return choices->top ? (unsigned)choices->top : UINT_MAX;
}

static bool has_calls(const struct model *model, GError **error)
{
	FOR_EACH (struct process, process, model->processes)
		if (process->calls &&
		    (process->calls->patterns->len || g_hash_table_size(process->calls->functions)))
			return true;
	return !model_blames_damage(model, "calls", error) &&
	       fail(error, "the trace holds no calls. Build with --trace=calls, or "
	                   "--trace=objects,calls, and "
	                   "record with --count, --time or --calls");
}

static char *render_table(struct model *model, const struct choices *choices)
{
	struct call_table table = call_table_new(model);
	char *text = choices->json ? call_table_json(&table)
	                           : call_table_text(&table, most(choices, REPORT_ROWS));
	call_table_clear(&table);
	return text;
}

static char *render(char **folders, const struct choices *choices, GError **error)
{
	struct interests interests = {.call_figures = true,
	                              .call_threads = g_strcmp0(choices->by, "thread") == 0};
	struct call_log *log = choices->events
	                               ? call_log_new(most(choices, EVENTS_SHOWN), &interests.calls)
	                               : NULL;
	struct model *model = read_traces(folders, &interests, error);
	char *text = NULL;
	if (model && has_calls(model, error))
		text = log ? (choices->json ? call_log_json : call_log_text)(log, model)
		           : render_table(model, choices);
	g_clear_pointer(&log, call_log_free);
	model_free(model);
	return text;
}

static bool are_sound(char **folders, const struct choices *choices, GError **error)
{
	if (choices->by && !g_strv_contains(TEXTS("function", "thread"), choices->by))
		return fail(error, "calls cannot be grouped by '%s'; choose function or thread",
		            choices->by);
	if (choices->top < 0 && choices->top != NOT_GIVEN)
		return fail(error, "--top needs a number of rows, or 0 for all");
	return require_folders(folders, "calls", error);
}

int command_calls(char **arguments)
{
	static struct choices choices = {.top = NOT_GIVEN};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print JSON, with every function",
	         NULL},
	        {"by", 0, 0, G_OPTION_ARG_FILENAME, &choices.by,
	         "Group by function (the default) or thread", "WHAT"},
	        {"events", 0, 0, G_OPTION_ARG_NONE, &choices.events,
	         "List the traced calls one by one", NULL},
	        {"top", 0, 0, G_OPTION_ARG_INT, &choices.top,
	         "Show N rows (20) or events (1000); 0 shows all", "N"},
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "DIR...", "Shows which functions ran, how often and for how long.", options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	g_autofree char *text = folders && are_sound(folders, &choices, &error)
	                                ? render(folders, &choices, &error)
	                                : NULL;
	return text ? print_result(text) : refuse(error);
}
