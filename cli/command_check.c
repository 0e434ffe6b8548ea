/* gclife check */
#include "cli.h"
#include "compare/gate.h"
#include "failure.h"
#include "option_file.h"
#include "read_traces.h"
#include "report/report.h"

enum { USUAL_TOLERANCE = 5 };

/* GLib gives an option's callback no pointer of ours, so the choices are in this variable. */
static struct {
	struct gate gate;
	GStrv files;
	char *baseline;
	bool has_tolerance;
} given;

static gboolean take_limit(const char *option, const char *value, G_GNUC_UNUSED void *data,
                           GError **error)
{
	static const char *const names[MEASURES] = {[MEASURE_ALIVE] = "--max-alive",
	                                            [MEASURE_ALIVE_BYTES] = "--max-alive-bytes",
	                                            [MEASURE_PEAK_BYTES] = "--max-peak-bytes",
	                                            [MEASURE_BORN] = "--max-allocations",
	                                            [MEASURE_BYTES] = "--max-bytes"};
	enum measure measure = 0;
	while (g_strcmp0(names[measure], option) != 0)
		measure++;
	return gate_add_limit(&given.gate, measure, value, error);
}

static gboolean take_memory_limit(G_GNUC_UNUSED const char *option, const char *value,
                                  G_GNUC_UNUSED void *data, GError **error)
{
	return gate_limit_memory(&given.gate, value, error);
}

/* The command line is read before the files, so the first tolerance wins. */
static gboolean take_tolerance(G_GNUC_UNUSED const char *option, const char *value,
                               G_GNUC_UNUSED void *data, GError **error)
{
	double overruled;
	double *percent = given.has_tolerance ? &overruled : &given.gate.baseline.tolerance;
	given.has_tolerance = true;
	return baseline_read_tolerance(value, percent, error);
}

#define CALLBACK(function) G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, (void *)(function)

/* A file of limits takes each of these but --limits. */
static const GOptionEntry options[] = {
        {"max-alive", 0, CALLBACK(take_limit), "Limit the objects alive at the end", "[NAME=]N"},
        {"max-alive-bytes", 0, CALLBACK(take_limit), "Limit the bytes alive at the end",
         "[NAME=]N"},
        {"max-peak-bytes", 0, CALLBACK(take_limit), "Limit the bytes live at the peak", "[NAME=]N"},
        {"max-allocations", 0, CALLBACK(take_limit), "Limit the objects born", "[NAME=]N"},
        {"max-bytes", 0, CALLBACK(take_limit), "Limit the bytes allocated", "[NAME=]N"},
        {"max-rss", 0, CALLBACK(take_memory_limit),
         "Limit each process's resident memory, without gclife's own", "BYTES"},
        {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &given.baseline,
         "Fail if the peak, what is alive or what is allocated has grown since this trace", "DIR"},
        {"tolerance", 0, CALLBACK(take_tolerance), "Allow this much growth on the baseline (5%)",
         "N%"},
        {"limits", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.files,
         "Read options from a file that has one on each line", "FILE"},
        {"allow-absent", 0, 0, G_OPTION_ARG_NONE, &given.gate.allows_absent,
         "Count a name that the trace lacks as 0", NULL},
        {"allow-estimates", 0, 0, G_OPTION_ARG_NONE, &given.gate.allows_estimates,
         "Let a sampled trace pass, or one whose peak may have been missed", NULL},
        READER_OPTIONS,
        G_OPTION_ENTRY_NULL,
};

static bool read_files(GError **error)
{
	for (char **file = given.files; file && *file; file++)
		if (!option_file_read(*file, options, "limits", error))
			return false;
	return true;
}

/* A reader sums all the traces below a folder, so it would add the baseline to the new trace. */
static bool is_apart_from_baseline(const char *folder, GError **error)
{
	g_autofree char *outer = realpath(folder, NULL), *inner = realpath(given.baseline, NULL);
	return !outer || !inner || !g_str_has_prefix(inner, outer) || inner[strlen(outer)] != '/' ||
	       fail(error, "the baseline %s is within %s, so it would be counted twice",
	            given.baseline, folder);
}

static bool check_choices(char **folders, GError **error)
{
	for (char **folder = folders; given.baseline && *folder; folder++)
		if (!is_apart_from_baseline(*folder, error))
			return false;
	return require_folders(folders, "check", error);
}

static int status_for(enum verdict verdict)
{
	return verdict == VERDICT_PASSED      ? EXIT_SUCCESS
	       : verdict >= VERDICT_REGRESSED ? EXIT_FAILURE
	                                      : EXIT_USAGE;
}

static int judge(struct model *model, struct model *baseline)
{
	struct gate *gate = &given.gate;
	struct report *report = report_new(model, BY_TYPE, host_unmangle, NULL);
	gate->baseline.report =
	        baseline ? report_new(baseline, BY_TYPE, host_unmangle, NULL) : NULL;
	g_autoptr(GString) text = g_string_new(NULL);
	const enum verdict verdict = gate_judge(gate, report, text);
	g_clear_pointer(&gate->baseline.report, report_free);
	report_free(report);
	return print_result(text->str) == EXIT_SUCCESS ? status_for(verdict) : EXIT_USAGE;
}

static int read_and_judge(char **folders)
{
	g_autoptr(GError) error = NULL;
	struct model *baseline =
	        given.baseline ? read_traces((char *[]){given.baseline, NULL}, NULL, &error) : NULL;
	g_prefix_error(&error, "the baseline: ");
	struct model *model = error ? NULL : read_traces(folders, NULL, &error);
	const int status = model ? judge(model, baseline) : refuse(error);
	model_free(baseline);
	model_free(model);
	return status;
}

int command_check(char **arguments)
{
	given.gate = gate_new();
	given.gate.baseline.tolerance = USUAL_TOLERANCE;
	const struct usage usage = {
	        "DIR...",
	        "Checks a trace against limits, or against an earlier trace. NAME is a type or a "
	        "site, and may have *; without one, the limit is on the total.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	const bool types_tolerance = given.has_tolerance;
	const bool is_sound =
	        folders && read_files(&error) && check_choices(folders, &error) &&
	        (given.baseline || !types_tolerance ||
	         fail(&error, "--tolerance needs --baseline DIR, the trace to compare with"));
	const int status = is_sound ? read_and_judge(folders) : refuse(error);
	gate_clear(&given.gate);
	return status;
}
