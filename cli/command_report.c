/* gclife report */
#include "cli.h"
#include "failure.h"
#include "findings/findings.h"
#include "read_traces.h"
#include "view_options.h"

struct choices {
	gboolean json;
	char *by;
	int top;
	struct view_options view;
};

static int show(struct report *report, char **folders, const struct choices *choices)
{
	findings_add(report, folders);
	if (choices->json)
		return finish_output(report_json(report, stdout));
	g_autofree char *text =
	        report_text(report, choices->top ? (unsigned)choices->top : UINT_MAX);
	return print_result(text);
}

static int run(char **folders, struct choices *choices)
{
	g_autoptr(GError) error = NULL;
	enum grouping grouping;
	if (!grouping_named(choices->by, &grouping, &error) ||
	    !view_options_check(&choices->view, &error) ||
	    (choices->top < 0 && !fail(&error, "--top needs a number of rows, or 0 for all")) ||
	    !require_folders(folders, "report", &error))
		return refuse(error);
	struct model *model;
	struct report *report =
	        view_options_report(&choices->view, folders, (struct interests){.heap = true},
	                            grouping, &model, &error);
	const int status = report ? show(report, folders, choices) : refuse(error);
	report_free(report);
	model_free(model);
	return status;
}

int command_report(char **arguments)
{
	static struct choices choices = {.top = REPORT_ROWS, .view.order = MEASURE_BYTES};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print every row as JSON", NULL},
	        {"by", 0, 0, G_OPTION_ARG_FILENAME, &choices.by,
	         "Group by type (the default), site, stack, thread, process, host or tag", "WHAT"},
	        {"top", 0, 0, G_OPTION_ARG_INT, &choices.top,
	         "Show the first N rows (20); 0 shows all", "N"},
	        VIEW_OPTIONS(choices.view),
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "DIR...", "Shows what a traced program made, where, and how long it lived.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	const int status = folders ? run(folders, &choices) : refuse(error);
	view_options_clear(&choices.view);
	return status;
}
