/* gclife diff */
#include "cli.h"
#include "export/diff.h"
#include "failure.h"

static char *render(char **folders, bool json, int top, GError **error)
{
	if ((top < 0 && !fail(error, "--top needs a number of rows, or 0 for all")) ||
	    (g_strv_length(folders) != 2 &&
	     !fail(error, "diff needs the folders of two traces; see 'gclife diff --help'")))
		return NULL;
	struct model *models[2] = {0};
	struct report *reports[2] = {0};
	for (int i = 0; i < 2 && !*error; i++)
		if ((models[i] = read_traces((char *[]){folders[i], NULL}, NULL, error)))
			reports[i] = report_new(models[i], BY_TYPE, host_unmangle, error);
		else if (!strstr((*error)->message, folders[i]))
			g_prefix_error(error, "%s: ", folders[i]);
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
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &json, "Print every row as JSON", NULL},
	        {"top", 0, 0, G_OPTION_ARG_INT, &top,
	         "Show the N rows that changed most (20); 0 shows all", "N"},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"BEFORE AFTER", "Compares two traces, by type and by site.",
	                            options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	g_autofree char *text = folders ? render(folders, json, top, &error) : NULL;
	return text ? print_result(text) : refuse(error);
}
