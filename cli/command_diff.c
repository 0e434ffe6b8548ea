/* gclife diff */
#include "cli.h"
#include "compare/diff.h"
#include "diff_snapshots.h"
#include "failure.h"
#include "read_traces.h"

static bool check_options(const struct diff_choices *choices, struct view_options *view,
                          GError **error)
{
	if (choices->by && !g_strv_contains(TEXTS("type", "site", "holder"), choices->by))
		return fail(error, "--by %s: choose type, site or holder", choices->by);
	return view_options_check(view, error) &&
	       (choices->top >= 0 || fail(error, "--top needs a number of rows, or 0 for all"));
}

static char *render(char **folders, const struct diff_choices *choices, struct view_options *view,
                    GError **error)
{
	if (!check_options(choices, view, error))
		return NULL;
	if (diff_is_of_snapshots(choices))
		return diff_snapshots(folders, choices, view, error);
	if (g_strv_length(folders) != 2) {
		fail(error, "diff needs the folders of two traces; see 'gclife diff --help'");
		return NULL;
	}
	const enum grouping grouping = g_strcmp0(choices->by, "site") == 0 ? BY_SITE : BY_TYPE;
	struct model *models[2] = {0};
	struct report *reports[2] = {0};
	for (int i = 0; i < 2 && !*error; i++) {
		reports[i] =
		        view_options_report(view, (char *[]){folders[i], NULL},
		                            (struct interests){0}, grouping, &models[i], error);
		if (!reports[i] && !strstr((*error)->message, folders[i]))
			g_prefix_error(error, "%s: ", folders[i]);
	}
	char *text = NULL;
	const struct comparison comparison = {reports[0], reports[1], view->sort != NULL,
	                                      choices->top ? (unsigned)choices->top : UINT_MAX,
	                                      !choices->by};
	if (reports[1])
		text = choices->json ? diff_json(&comparison) : diff_text(&comparison);
	for (int i = 0; i < 2; i++) {
		report_free(reports[i]);
		model_free(models[i]);
	}
	return text;
}

int command_diff(char **arguments)
{
	static struct diff_choices choices = {.top = REPORT_ROWS};
	struct view_options view = {.order = MEASURE_ALIVE_BYTES};
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print every row as JSON", NULL},
	        {"top", 0, 0, G_OPTION_ARG_INT, &choices.top,
	         "Show the N rows that changed most (20); 0 shows all", "N"},
	        {"by", 0, 0, G_OPTION_ARG_FILENAME, &choices.by, "Compare by type, site or holder",
	         "WHAT"},
	        {"snapshots", 0, 0, G_OPTION_ARG_FILENAME, &choices.snapshots,
	         "Compare these two snapshots of the heap, each N, first, peak or exit", "A,B"},
	        VIEW_OPTIONS(view),
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"BEFORE [AFTER]",
	                            "Compares two traces, or two snapshots of the heap.", options,
	                            false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	g_autofree char *text = folders ? render(folders, &choices, &view, &error) : NULL;
	view_options_clear(&view);
	return text ? print_result(text) : refuse(error);
}
