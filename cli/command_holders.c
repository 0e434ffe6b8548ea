/* gclife holders */
#include "cli.h"
#include "failure.h"
#include "heap/holders.h"
#include "read_traces.h"
#include "snapshot_options.h"
#include "text/json.h"

enum { DEFAULT_ROWS = 10 };

struct choices {
	gboolean json;
	int top, depth, pid;
	char *snapshot;
};

static bool check_usage(char **operands, const struct choices *choices, GError **error)
{
	if (!*operands)
		return fail(error,
		            "holders needs the folder of a trace; see 'gclife holders --help'");
	if (g_strv_length(operands) > 2)
		return fail(error,
		            "holders takes one folder and one holder; put a name with spaces in "
		            "quotes, as in 'struct node'");
	if (choices->top < 0 && choices->top != TOP_NOT_GIVEN)
		return fail(error, "--top needs a number of holders, or 0 for all");
	if (choices->depth < 0 || choices->depth > HOLDERS_MOST_DEPTH)
		return fail(error, "--depth needs a number of levels up to %d, or 0 for that many",
		            HOLDERS_MOST_DEPTH);
	return choices->pid >= 0 || fail(error, "--pid needs the number of a process");
}

static char *view(const struct holders *holders, const struct choices *choices)
{
	const unsigned most = most_rows_of(choices->top, choices->json, DEFAULT_ROWS);
	return choices->json ? finish_json(holders_json_value(holders, most))
	                     : holders_text(holders, most);
}

static char *render(char **operands, const struct choices *choices, GError **error)
{
	struct why_choice choice = {.pid = choices->pid};
	if (!check_usage(operands, choices, error) ||
	    !read_snapshot_name("--snapshot", choices->snapshot, &choice, error))
		return NULL;
	choice.depth = choices->depth ? (unsigned)choices->depth : HOLDERS_MOST_DEPTH;
	choice.holder = operands[1];
	struct model *model = read_traces((char *[]){operands[0], NULL},
	                                  &(struct interests){.heap = true}, error);
	struct symbols *symbols = symbols_new(model, host_unmangle);
	struct holders *holders = model ? holders_new(model, &choice, symbols, error) : NULL;
	char *text = holders ? view(holders, choices) : NULL;
	holders_free(holders);
	symbols_free(symbols);
	model_free(model);
	return text;
}

int command_holders(char **arguments)
{
	static struct choices choices = {.top = TOP_NOT_GIVEN, .depth = HOLDERS_USUAL_DEPTH};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print every holder as JSON",
	         NULL},
	        {"depth", 0, 0, G_OPTION_ARG_INT, &choices.depth,
	         "Show N levels (8); 1 shows only the roots, and 0 all", "N"},
	        {"top", 0, 0, G_OPTION_ARG_INT, &choices.top,
	         "Show the N largest holders in each list (10); 0 shows all", "N"},
	        {"snapshot", 0, 0, G_OPTION_ARG_FILENAME, &choices.snapshot,
	         "Read this snapshot instead of the latest large one", SNAPSHOT_NAMES},
	        {"pid", 0, 0, G_OPTION_ARG_INT, &choices.pid, "Read only this process", "PID"},
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"DIR [HOLDER]",
	                            "Shows which roots hold most of the heap, and through what.",
	                            options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	g_autofree char *text = operands ? render(operands, &choices, &error) : NULL;
	return text ? print_result(text) : refuse(error);
}
