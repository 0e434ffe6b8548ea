/* gclife diff */
#include "cli.h"
#include "compare/diff.h"
#include "failure.h"
#include "view_options.h"

static char *render(char **folders, bool json, int top, struct view_options *view, GError **error)
{
	if (!view_options_check(view, error) ||
	    (top < 0 && !fail(error, "--top needs a number of rows, or 0 for all")) ||
	    (g_strv_length(folders) != 2 &&
	     !fail(error, "diff needs the folders of two traces; see 'gclife diff --help'")))
		return NULL;
	struct model *models[2] = {0};
	struct report *reports[2] = {0};
	for (int i = 0; i < 2 && !*error; i++) {
		reports[i] = view_options_report(view, (char *[]){folders[i], NULL},
		                                 (struct interests){0}, BY_TYPE, &models[i], error);
		if (!reports[i] && !strstr((*error)->message, folders[i]))
			g_prefix_error(error, "%s: ", folders[i]);
	}
	char *text = NULL;
	if (reports[1])
		text = json ? diff_json(reports[0], reports[1])
		            : diff_text(reports[0], reports[1], top ? (unsigned)top : UINT_MAX);
	for (int i = 0; i < 2; i++) {
		report_free(reports[i]);
		model_free(models[i]);
	}
	return text;
}

int command_diff(char **arguments)
{
	gboolean json = FALSE;
	int top = REPORT_ROWS;
	struct view_options view = {.order = MEASURE_ALIVE_BYTES};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print every row as JSON", NULL},
	        {"top", 0, 0, G_OPTION_ARG_INT, &top,
	         "Show the N rows that changed most (20); 0 shows all", "N"},
	        VIEW_OPTIONS(view),
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"BEFORE AFTER", "Compares two traces, by type and by site.",
	                            options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	g_autofree char *text = folders ? render(folders, json, top, &view, &error) : NULL;
	view_options_clear(&view);
	return text ? print_result(text) : refuse(error);
}
