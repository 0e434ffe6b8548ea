/* gclife export */
#include "cli.h"
#include "export/export.h"
#include "failure.h"
#include "output_file.h"
#include "read_traces.h"
#include "snapshot_options.h"
#include "view_options.h"

#include <errno.h>
#include <unistd.h>

enum { DEFAULT_CALLS = 1000 * 1000, UNSET = -1 };

struct choices {
	char *format, *output, *by, *measure, *snapshot;
	int calls, pid;
	struct view_options view;
};

static bool is_for(const char *option, bool is_given, const struct format *its_format,
                   const struct format *format, GError **error)
{
	return !is_given || format == its_format ||
	       fail(error, "%s is only for --format %s", option, its_format->name);
}

static bool read_measure(const char *name, enum measure *measure, GError **error)
{
	return measure_named(name ? name : "bytes", measure) ||
	       fail(error,
	            "--measure %s: choose born, died, freed, alive, bytes, alive_bytes or "
	            "peak_bytes",
	            name);
}

/* The output is checked before the trace is read, because reading may take a long time. */
static bool can_write(const char *path, GError **error)
{
	if (!path || !*path)
		return fail(error, "export needs -o FILE, or -o - for standard output");
	g_autofree char *folder = g_path_get_dirname(path);
	if (g_file_test(path, G_FILE_TEST_IS_DIR))
		return fail(error, "cannot write %s: it is a folder", path);
	return strcmp(path, "-") == 0 || access(access(path, F_OK) ? folder : path, W_OK) == 0 ||
	       fail(error, "cannot write %s: %s", path, g_strerror(errno));
}

static const struct format *read_choices(const struct choices *choices, struct exporter *exporter,
                                         enum grouping *grouping, GError **error)
{
	const struct format *format = format_named(choices->format);
	exporter->most_calls = choices->calls == UNSET ? DEFAULT_CALLS : (unsigned)choices->calls;
	exporter->choice.pid = choices->pid;
	const bool is_sound =
	        (format || fail(error, "export needs --format html, pprof, perfetto, folded, csv "
	                               "or heapsnapshot")) &&
	        is_for("--by", choices->by, &csv_format, format, error) &&
	        is_for("--measure", choices->measure, &folded_format, format, error) &&
	        is_for("--max-calls", choices->calls != UNSET, &perfetto_format, format, error) &&
	        is_for("--snapshot", choices->snapshot, &heapsnapshot_format, format, error) &&
	        is_for("--pid", choices->pid, &heapsnapshot_format, format, error) &&
	        (choices->pid >= 0 || fail(error, "--pid needs the number of a process")) &&
	        read_snapshot_name("--snapshot", choices->snapshot, &exporter->choice, error) &&
	        (choices->calls >= UNSET || fail(error, "--max-calls needs a number of calls")) &&
	        grouping_named(choices->by, grouping, error) &&
	        read_measure(choices->measure, &exporter->measure, error) &&
	        require_folders(exporter->folders, "export", error) &&
	        can_write(choices->output, error);
	return is_sound ? format : NULL;
}

static bool save(const char *path, const struct format *format, struct exporter *exporter,
                 GError **error)
{
	struct output_file file;
	if (!output_file_open(&file, path, exporter->folders, error))
		return false;
	exporter->file = file.stream;
	if (format == &pprof_format && isatty(fileno(file.stream)))
		return fail(error, "pprof's format is binary, so it is not written to a terminal; "
		                   "give -o FILE");
	g_autoptr(GString) bytes = g_string_new(NULL);
	format->write(exporter, bytes);
	export_drain(exporter, bytes);
	return output_file_close(&file, error);
}

static bool run(struct choices *choices, struct exporter *exporter, GError **error)
{
	enum grouping grouping;
	const struct format *format = read_choices(choices, exporter, &grouping, error);
	if (!format || !view_options_check(&choices->view, error))
		return false;
	struct interests interests = {0};
	if (format->prepare)
		format->prepare(exporter, &interests);
	if (!(exporter->report = view_options_report(&choices->view, exporter->folders, interests,
	                                             grouping, &exporter->model, error)) ||
	    (format->check && !format->check(exporter, error)) ||
	    !save(choices->output, format, exporter, error))
		return false;
	g_auto(GStrv) caveats = export_caveats(exporter->report);
	for (char **caveat = caveats; *caveat; caveat++)
		say("%s", *caveat);
	return true;
}

int command_export(char **arguments)
{
	static struct choices choices = {.calls = UNSET, .view.order = MEASURE_BYTES};
	const GOptionEntry options[] = {
	        {"format", 0, 0, G_OPTION_ARG_FILENAME, &choices.format,
	         "Write html, pprof, perfetto, folded, csv or heapsnapshot", "FORMAT"},
	        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &choices.output,
	         "Write this file; - is standard output", "FILE"},
	        {"by", 0, 0, G_OPTION_ARG_FILENAME, &choices.by,
	         "In csv, group by type (the default), site, stack, thread, process, host or tag",
	         "WHAT"},
	        {"measure", 0, 0, G_OPTION_ARG_FILENAME, &choices.measure,
	         "In folded, count bytes (the default), alive_bytes, peak_bytes, born, died, "
	         "freed or alive",
	         "WHAT"},
	        {"max-calls", 0, 0, G_OPTION_ARG_INT, &choices.calls,
	         "In perfetto, keep the first N calls (1000000)", "N"},
	        {"snapshot", 0, 0, G_OPTION_ARG_FILENAME, &choices.snapshot,
	         "In heapsnapshot, write this snapshot instead of the latest large one",
	         SNAPSHOT_NAMES},
	        {"pid", 0, 0, G_OPTION_ARG_INT, &choices.pid,
	         "In heapsnapshot, write this process instead of the largest", "PID"},
	        VIEW_OPTIONS(choices.view),
	        READER_OPTIONS,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "DIR...", "Writes a page with charts, or a file for another tool.", options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) folders = parse_options(arguments, &usage, &error);
	struct exporter exporter = {.folders = folders};
	const bool is_done = folders && run(&choices, &exporter, &error);
	export_clear(&exporter);
	view_options_clear(&choices.view);
	return is_done ? EXIT_SUCCESS : refuse(error);
}
