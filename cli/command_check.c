/* gclife check */
#include "cli.h"
#include "compare/gate.h"
#include "read_traces.h"
#include "report/report.h"

static int status_for(enum verdict verdict)
{
	return verdict == VERDICT_PASSED ? EXIT_SUCCESS
	       : verdict == VERDICT_OVER ? EXIT_FAILURE
	                                 : EXIT_USAGE;
}

static bool add_limits(struct gate *gate, const GStrv *limits, GError **error)
{
	for (enum measure measure = 0; measure < MEASURES; measure++)
		for (char **limit = limits[measure]; limit && *limit; limit++)
			if (!gate_add_limit(gate, measure, *limit, error))
				return false;
	return true;
}

static int judge(const struct gate *gate, char **folders)
{
	g_autoptr(GError) error = NULL;
	struct model *model = require_folders(folders, "check", &error)
	                              ? read_traces(folders, NULL, &error)
	                              : NULL;
	if (!model)
		return refuse(error);
	struct report *report = report_new(model, BY_TYPE, host_unmangle, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	const enum verdict verdict = gate_judge(gate, report, text);
	report_free(report);
	model_free(model);
	return print_result(text->str) == EXIT_SUCCESS ? status_for(verdict) : EXIT_USAGE;
}

int command_check(char **arguments)
{
	struct gate gate = gate_new();
	static GStrv limits[MEASURES];
	const GOptionEntry options[] = {
	        {"max-alive", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits[MEASURE_ALIVE],
	         "Limit the objects alive at the end", "[NAME=]N"},
	        {"max-alive-bytes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits[MEASURE_ALIVE_BYTES],
	         "Limit the bytes alive at the end", "[NAME=]N"},
	        {"max-peak-bytes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits[MEASURE_PEAK_BYTES],
	         "Limit the bytes live at the peak", "[NAME=]N"},
	        {"max-allocations", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits[MEASURE_BORN],
	         "Limit the objects born", "[NAME=]N"},
	        {"max-bytes", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &limits[MEASURE_BYTES],
	         "Limit the bytes allocated", "[NAME=]N"},
	        {"allow-absent", 0, 0, G_OPTION_ARG_NONE, &gate.allows_absent,
	         "Count a name that the trace lacks as 0", NULL},
	        {"allow-estimates", 0, 0, G_OPTION_ARG_NONE, &gate.allows_estimates,
	         "Let a sampled trace pass, or one whose peak may have been missed", NULL},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "DIR...",
	        "Checks a trace against limits. NAME is a type or a site; without "
	        "one, the limit is on the total.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	const int status = folders && add_limits(&gate, limits, &error) ? judge(&gate, folders)
	                                                                : refuse(error);
	gate_clear(&gate);
	return status;
}
