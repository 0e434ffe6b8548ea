/* gclife why */
#include "cli.h"
#include "failure.h"
#include "heap/why.h"
#include "read_traces.h"
#include "snapshot_options.h"
#include "text/json.h"

enum { DEFAULT_PATHS = 10 };

struct choices {
	gboolean json, values;
	int top, pid;
	char *snapshot;
};

static bool check_usage(char **operands, const struct choices *choices, GError **error)
{
	if (!*operands)
		return fail(error,
		            "why needs the folder of a trace, and a type; see 'gclife why --help'");
	if (g_strv_length(operands) > 2)
		return fail(error,
		            "why takes one folder and one type; put a type with spaces in quotes, "
		            "as in 'struct node'");
	if (choices->top < 0 && choices->top != TOP_NOT_GIVEN)
		return fail(error, "--top needs a number of paths, or 0 for all");
	return choices->pid >= 0 || fail(error, "--pid needs the number of a process");
}

static char *view(const struct why *why, const struct choices *choices)
{
	const unsigned most = most_rows_of(choices->top, choices->json, DEFAULT_PATHS);
	if (!choices->json)
		return why_text(why, NULL, most);
	return finish_json(why_json_value(why, NULL, most));
}

static char *render(char **operands, const struct choices *choices, GError **error)
{
	struct why_choice choice = {.pid = choices->pid, .shows_values = choices->values};
	if (!check_usage(operands, choices, error) ||
	    !read_snapshot_name("--snapshot", choices->snapshot, &choice, error))
		return NULL;
	choice.type = operands[1];
	struct model *model = read_traces((char *[]){operands[0], NULL},
	                                  &(struct interests){.heap = true}, error);
	struct symbols *symbols = symbols_new(model, host_unmangle);
	struct why *why = model ? why_new(model, &choice, symbols, error) : NULL;
	char *text = why ? view(why, choices) : NULL;
	why_free(why);
	symbols_free(symbols);
	model_free(model);
	return text;
}

int command_why(char **arguments)
{
	static struct choices choices = {.top = TOP_NOT_GIVEN};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print every path as JSON", NULL},
	        {"top", 0, 0, G_OPTION_ARG_INT, &choices.top,
	         "Show the N paths with most bytes (10); 0 shows all", "N"},
	        {"snapshot", 0, 0, G_OPTION_ARG_FILENAME, &choices.snapshot,
	         "Read this snapshot instead of the one with most of the type", SNAPSHOT_NAMES},
	        {"values", 0, 0, G_OPTION_ARG_NONE, &choices.values,
	         "Show the contents of a few objects on each path", NULL},
	        {"pid", 0, 0, G_OPTION_ARG_INT, &choices.pid, "Read only this process", "PID"},
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "DIR [TYPE]", "Shows the paths from the roots that keep a type's objects alive.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	g_autofree char *text = operands ? render(operands, &choices, &error) : NULL;
	return text ? print_result(text) : refuse(error);
}
