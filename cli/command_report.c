/* gclife report */
#include "cli.h"
#include "failure.h"
#include "findings/findings.h"

struct choices {
	gboolean json;
	char *by;
	int top;
};

static char *render(char **folders, const struct choices *choices, GError **error)
{
	enum grouping grouping;
	if (!grouping_named(choices->by, &grouping, error) ||
	    (choices->top < 0 && !fail(error, "--top needs a number of rows, or 0 for all")) ||
	    (!*folders &&
	     !fail(error, "report needs the folder of a trace; see 'gclife report --help'")))
		return NULL;
	struct model *model =
	        read_traces(folders, &(struct interests){.tags = grouping == BY_TAG}, error);
	struct report *report = model ? report_new(model, grouping, host_unmangle, error) : NULL;
	char *text = NULL;
	if (report)
		findings_add(report, folders);
	if (report)
		text = choices->json ? report_json(report)
		                     : report_text(report, choices->top ? (unsigned)choices->top
		                                                        : UINT_MAX);
	report_free(report);
	model_free(model);
	return text;
}

int command_report(char **arguments)
{
	struct choices choices = {.top = REPORT_ROWS};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print every row as JSON", NULL},
	        {"by", 0, 0, G_OPTION_ARG_FILENAME, &choices.by,
	         "Group by type (the default), site, stack, thread, process, host or tag", "WHAT"},
	        {"top", 0, 0, G_OPTION_ARG_INT, &choices.top,
	         "Show the N rows with most bytes (20); 0 shows all", "N"},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "DIR...", "Shows what a traced program made, where, and how long it lived.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	g_autofree char *text = folders ? render(folders, &choices, &error) : NULL;
	g_free(choices.by);
	return text ? print_result(text) : refuse(error);
}
