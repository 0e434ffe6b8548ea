#include "diff_snapshots.h"

#include "compare/snapshot_diff.h"
#include "failure.h"
#include "snapshot_options.h"

bool diff_is_of_snapshots(const struct diff_choices *choices)
{
	return choices->snapshots || g_strcmp0(choices->by, "holder") == 0;
}

/* By default one trace's first snapshot is compared with its last. */
static bool choose_snapshots(const char *given, bool is_one_trace, struct why_choice *sides,
                             GError **error)
{
	g_auto(GStrv) names = given ? g_strsplit(given, ",", 0) : NULL;
	sides[0].which = is_one_trace ? SNAPSHOT_FIRST : SNAPSHOT_BEST;
	sides[1].which = is_one_trace ? SNAPSHOT_LAST : SNAPSHOT_BEST;
	if (names && g_strv_length(names) != 2)
		return fail(
		        error,
		        "--snapshots takes two snapshots with a comma between, as in first,exit");
	return !names || (read_snapshot_name("--snapshots", names[0], &sides[0], error) &&
	                  read_snapshot_name("--snapshots", names[1], &sides[1], error));
}

static bool check_usage(char **folders, const struct view_options *view, GError **error)
{
	if (!*folders || g_strv_length(folders) > 2)
		return fail(error,
		            "diff needs the folder of one trace with several snapshots, or the "
		            "folders of two traces; see 'gclife diff --help'");
	return !view->sort ||
	       fail(error, "--sort does not apply to snapshots, whose largest gain comes first");
}

static bool has_several_snapshots(const struct model *model, GError **error)
{
	FOR_EACH (const struct process, process, model->processes)
		if (process->snapshots && process->snapshots->len > 1)
			return true;
	return fail(error, "the trace has only one snapshot of the heap; name a second trace to "
	                   "compare it with");
}

char *diff_snapshots(char **folders, const struct diff_choices *choices, struct view_options *view,
                     GError **error)
{
	const int rows = g_strcmp0(choices->by, "type") == 0   ? COMPARE_TYPES
	                 : g_strcmp0(choices->by, "site") == 0 ? COMPARE_SITES
	                                                       : COMPARE_HOLDERS;
	const struct why_choice usual = {.depth =
	                                         rows == COMPARE_HOLDERS ? HOLDERS_USUAL_DEPTH : 1};
	struct why_choice sides[2] = {usual, usual};
	if (!check_usage(folders, view, error) ||
	    !choose_snapshots(choices->snapshots, !folders[1], sides, error))
		return NULL;
	struct model *models[2] = {0};
	struct report *reports[2] = {0};
	struct holders *holders[2] = {0};
	for (int side = 0; side < 2 && !*error; side++) {
		const int trace = folders[1] ? side : 0;
		if (trace == side)
			reports[trace] = view_options_report(view, (char *[]){folders[trace], NULL},
			                                     (struct interests){.heap = true},
			                                     BY_TYPE, &models[trace], error);
		if (reports[trace])
			holders[side] = holders_new(models[trace], &sides[side],
			                            reports[trace]->symbols, error);
		if (*error && !strstr((*error)->message, folders[trace]))
			g_prefix_error(error, "%s: ", folders[trace]);
	}
	const struct snapshot_diff diff = {holders[0], holders[1], rows};
	char *text = NULL;
	if (holders[1] &&
	    (folders[1] || choices->snapshots || has_several_snapshots(models[0], error)))
		text = choices->json
		               ? snapshot_diff_json(&diff)
		               : snapshot_diff_text(&diff, most_rows_of(choices->top, false, 0));
	holders_free(holders[1]);
	holders_free(holders[0]);
	for (int trace = 0; trace < 2; trace++) {
		report_free(reports[trace]);
		model_free(models[trace]);
	}
	return text;
}
