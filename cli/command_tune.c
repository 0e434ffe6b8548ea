/* gclife tune */
#include "cli.h"
#include "failure.h"
#include "read_traces.h"
#include "text/json.h"
#include "tune_measure.h"

enum { LARGEST_DIVISOR = 1000, USUAL_RUNS = 5, FEWEST_RUNS = 3, MOST_RUNS = 1000 };

struct choices {
	gboolean json, measures;
	GStrv with;
	char *most_heap, *runs;
};

static bool read_setting(const char *assignment, struct gc_settings *settings, GError **error)
{
	g_autofree char *name = g_strndup(assignment, strcspn(assignment, "="));
	const char *value = strchr(assignment, '=') ? strchr(assignment, '=') + 1 : "";
	if (strcmp(name, TUNE_INITIAL_HEAP) == 0)
		return read_bytes("--with " TUNE_INITIAL_HEAP, value, &settings->initial_heap,
		                  error);
	if (strcmp(name, TUNE_MAXIMUM_HEAP) == 0)
		return read_bytes("--with " TUNE_MAXIMUM_HEAP, value, &settings->maximum_heap,
		                  error);
	if (strcmp(name, TUNE_DIVISOR) != 0)
		return fail(error,
		            "--with %s: choose " TUNE_INITIAL_HEAP ", " TUNE_DIVISOR
		            " or " TUNE_MAXIMUM_HEAP,
		            assignment);
	return g_ascii_string_to_unsigned(value, 10, 1, LARGEST_DIVISOR, &settings->divisor,
	                                  NULL) ||
	       fail(error, "--with %s: give a whole number from 1 to %d", assignment,
	            LARGEST_DIVISOR);
}

static bool read_question(const struct choices *choices, struct gc_settings *with,
                          struct tune_question *question, GError **error)
{
	for (char **assignment = choices->with; assignment && *assignment; assignment++)
		if (!read_setting(*assignment, with, error))
			return false;
	if (with->maximum_heap && with->initial_heap > with->maximum_heap)
		return fail(error, "--with: " TUNE_INITIAL_HEAP " is above " TUNE_MAXIMUM_HEAP);
	question->with = choices->with ? with : NULL;
	return read_bytes("--max-heap", choices->most_heap, &question->most_heap, error);
}

static int measure(char **command, const struct choices *choices, struct tune_question question)
{
	g_autoptr(GError) error = NULL;
	guint64 runs = USUAL_RUNS;
	if (choices->runs &&
	    !g_ascii_string_to_unsigned(choices->runs, 10, FEWEST_RUNS, MOST_RUNS, &runs, NULL))
		fail(&error, "--runs %s: give a whole number from %d to %d", choices->runs,
		     FEWEST_RUNS, MOST_RUNS);
	else if (!*command)
		fail(&error, "tune --measure needs a program to run; see 'gclife tune --help'");
	else if (strchr(*command, '/') && g_file_test(*command, G_FILE_TEST_IS_DIR))
		fail(&error, "%s is a folder, but tune --measure needs a program to run", *command);
	return error ? refuse(error)
	             : tune_measure(command, question, (unsigned)runs, choices->json);
}

static int predict(char **folders, const struct choices *choices, struct tune_question question)
{
	g_autoptr(GError) error = NULL;
	if (choices->runs)
		fail(&error, "--runs needs --measure");
	else if (g_strv_length(folders) != 1)
		fail(&error, "tune needs the folder of one trace; see 'gclife tune --help'");
	if (error)
		return refuse(error);
	struct model *model = read_traces(folders, NULL, &error);
	if (!model)
		return refuse(error);
	struct tune *tune = tune_new(model, question);
	g_autofree char *text = choices->json ? finish_json(tune_json(tune)) : tune_text(tune);
	tune_free(tune);
	model_free(model);
	return print_result(text);
}

int command_tune(char **arguments)
{
	static struct choices choices;
	const GOptionEntry options[] = {
	        {"json", 0, 0, G_OPTION_ARG_NONE, &choices.json, "Print the answer as JSON", NULL},
	        {"with", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &choices.with,
	         "Predict or measure the cost of this setting only", "NAME=VALUE"},
	        {"max-heap", 0, 0, G_OPTION_ARG_FILENAME, &choices.most_heap,
	         "Recommend no heap above BYTES", "BYTES"},
	        {"measure", 0, 0, G_OPTION_ARG_NONE, &choices.measures,
	         "Run PROGRAM under the most promising settings, and time it", NULL},
	        {"runs", 0, 0, G_OPTION_ARG_FILENAME, &choices.runs,
	         "When measuring, time each setting N times (5)", "N"},
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {"DIR | -- PROGRAM [ARGUMENT...]",
	                            "Predicts or measures what other settings of the collector "
	                            "would cost, and recommends one.",
	                            options,
	                            g_strv_contains((const char *const *)arguments, "--measure")};
	g_autoptr(GError) error = NULL;
	struct gc_settings with = {0};
	struct tune_question question = {0};
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	if (!operands || !read_question(&choices, &with, &question, &error))
		return refuse(error);
	return (choices.measures ? measure : predict)(operands, &choices, question);
}
