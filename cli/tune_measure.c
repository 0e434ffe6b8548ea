#include "tune_measure.h"

#include "failure.h"
#include "messages.h"
#include "read_traces.h"
#include "recorder/captured_run.h"
#include "scratch.h"
#include "text/json.h"
#include "text/text.h"
#include "tune/measurement.h"

#include <malloc.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

struct bench {
	struct measurement measurement;
	char **command;
	char *folder;
	struct repeated_input input;
	struct captured_run last;
	char *usual_digest;    /* of the first run's output */
	bool output_varies;    /* among the runs with the usual settings */
	bool usually_runs_out; /* libgc refuses a request even with the usual settings */
	unsigned usual_runs;
	int status; /* to exit with, once a function has returned false */
	bool was_interrupted;
};

/* Returns false if the measurement cannot go on. */
static bool run(struct bench *bench, char **command, char **environment)
{
	g_autoptr(GError) error = NULL;
	const struct outcome *outcome = &bench->last.outcome;
	captured_run_clear(&bench->last);
	if (!captured_run(&bench->last, command, environment, &bench->input, &error)) {
		bench->status = error->domain == G_SPAWN_ERROR ? exit_status_of_spawn(error)
		                                               : refuse(error);
		return false;
	}
	bench->was_interrupted =
	        outcome->was_interrupted || !outcome->elapsed_ns || child_is_asked_to_stop();
	if (bench->was_interrupted)
		bench->status = WIFSIGNALED(outcome->wait_status)
		                        ? exit_status_of(outcome->wait_status)
		                        : EXIT_SIGNALLED + SIGINT;
	return !bench->was_interrupted;
}

/* Says how the latest run failed, or returns null. */
static char *failure_of(const struct bench *bench, bool ran_out)
{
	const int status = bench->last.outcome.wait_status;
	if (ran_out && !bench->usually_runs_out)
		return g_strdup("ran out of memory");
	if (WIFSIGNALED(status))
		return g_strdup_printf(
		        "was killed by SIG%s",
		        sigabbrev_np(WTERMSIG(status)) ? sigabbrev_np(WTERMSIG(status)) : "RT");
	return status ? g_strdup_printf("exited with status %d", WEXITSTATUS(status)) : NULL;
}

static void refuse_failure(struct bench *bench, const char *failure)
{
	const GString *errors = bench->last.last_errors;
	if (errors->len)
		(void)fprintf(stderr, "%s%s", errors->str,
		              errors->str[errors->len - 1] == '\n' ? "" : "\n");
	if (bench->usual_runs == 1)
		say("%s %s, so there is nothing to measure", bench->command[0], failure);
	else
		say("%s %s with the usual settings, although it had succeeded before; --measure "
		    "needs "
		    "a command that can be repeated",
		    bench->command[0], failure);
	bench->status = exit_status_of(bench->last.outcome.wait_status);
	bench->status = bench->status ? bench->status : EXIT_USAGE;
}

static void compare_output(struct bench *bench, struct contender *contender)
{
	if (!bench->usual_digest)
		bench->usual_digest = g_strdup(bench->last.output_digest);
	if (strcmp(bench->last.output_digest, bench->usual_digest) == 0)
		return;
	bench->output_varies |= contender == bench->measurement.all;
	contender->has_other_output = true;
}

static GStrv environment_for(struct gc_settings settings, const char *log)
{
	g_autofree char *line = tune_environment(settings);
	g_auto(GStrv) words = g_strsplit_set(line, " =", 0);
	GStrv environment = g_get_environ();
	for (char **word = words; word[0] && word[1]; word += 2)
		environment = g_environ_setenv(environment, word[0], word[1], TRUE);
	if (log)
		environment =
		        g_environ_setenv(g_environ_setenv(environment, "GC_PRINT_STATS", "1", TRUE),
		                         "GC_LOG_FILE", log, TRUE);
	return environment;
}

/* Runs one contender. Writing the log takes time, so a run either has the log or is timed. */
static bool try_contender(struct bench *bench, struct contender *contender, bool has_log)
{
	g_autofree char *log = has_log ? g_build_filename(bench->folder, "log", NULL) : NULL;
	g_auto(GStrv) environment = environment_for(contender->settings, log);
	if (!run(bench, bench->command, environment))
		return false;
	if (log) {
		contender->log = gc_log_read(log);
		unlink(log);
	}
	const bool is_usual = contender == bench->measurement.all,
	           ran_out = contender->log.ran_out ||
	                     strstr(bench->last.last_errors->str, GC_LOG_OUT_OF_MEMORY);
	bench->usual_runs += is_usual;
	bench->usually_runs_out |= is_usual && ran_out && !bench->last.outcome.wait_status;
	contender->failure = failure_of(bench, ran_out);
	if (!contender->failure)
		compare_output(bench, contender);
	else if (is_usual)
		refuse_failure(bench, contender->failure);
	return !(is_usual && contender->failure);
}

static void figures_of(const struct outcome *outcome, double figures[QUANTITIES])
{
	enum { KIB = 1024 };
	struct timeval sum;
	timeradd(&outcome->usage.ru_utime, &outcome->usage.ru_stime, &sum);
	figures[QUANTITY_ELAPSED] = (double)outcome->elapsed_ns;
	figures[QUANTITY_PROCESSOR] = (double)sum.tv_sec * 1e9 + (double)sum.tv_usec * 1e3;
	figures[QUANTITY_MEMORY] = (double)outcome->usage.ru_maxrss * KIB;
}

/* The replay needs no single object, so a sample of them keeps the recording quick and small. */
static GStrv record_command(const struct bench *bench, const char *trace)
{
	g_autofree char *gclife = g_file_read_link("/proc/self/exe", NULL);
	g_autoptr(GStrvBuilder) words = g_strv_builder_new();
	g_strv_builder_add_many(words, gclife ? gclife : "gclife", "record", "--quiet", "--deaths",
	                        "marks", "--sample", "32k", "-o", trace, "--", NULL);
	g_strv_builder_addv(words, (const char **)bench->command);
	return g_strv_builder_end(words);
}

/* Returns null if there is no trace. Reading raises the limit on files, which runs would inherit.
 */
static struct model *read_recording(char *trace)
{
	g_autoptr(GError) error = NULL;
	struct rlimit files;
	const bool has_limit = getrlimit(RLIMIT_NOFILE, &files) == 0;
	struct model *model = read_traces((char *[]){trace, NULL}, NULL, &error);
	if (has_limit)
		setrlimit(RLIMIT_NOFILE, &files);
	return model;
}

static bool choose_contenders(struct bench *bench, double resident)
{
	struct measurement *measurement = &bench->measurement;
	g_autofree char *trace = g_build_filename(bench->folder, "trace", NULL);
	g_auto(GStrv) command = record_command(bench, trace);
	if (!run(bench, command, NULL))
		return false;
	struct model *model = bench->last.outcome.wait_status ? NULL : read_recording(trace);
	struct tune *tune =
	        model ? tune_new(model, (struct tune_question){.most_heap = measurement->most_heap})
	              : NULL;
	if (!tune || tune->obstacle)
		model_say(
		        measurement->notes,
		        "These settings were chosen by the size of the heap, without a replay. %s",
		        tune ? tune->obstacle : "'gclife record' made no trace of the program.");
	measurement_add_best(measurement, tune, resident);
	if (tune)
		tune_free(tune);
	model_free(model);
	malloc_trim(0); /* see note_memory_floor() */
	return true;
}

static bool prepare(struct bench *bench, const struct gc_settings *with)
{
	struct measurement *measurement = &bench->measurement;
	double first[QUANTITIES];
	if (!try_contender(bench, measurement->all, true))
		return false;
	if (!measurement->all->log.peak_heap) {
		say("%s wrote no log for GC_PRINT_STATS, so it does not use libgc, or its libgc "
		    "does "
		    "not get the environment's settings",
		    bench->command[0]);
		bench->status = EXIT_USAGE;
		return false;
	}
	figures_of(&bench->last.outcome, first);
	if (with)
		measurement_add(measurement, *with);
	else if (!choose_contenders(bench, first[QUANTITY_MEMORY]))
		return false;
	for (unsigned i = 1; i < measurement->count; i++)
		if (!try_contender(bench, &measurement->all[i], true))
			return false;
	return true;
}

/* Each round starts with another contender. A round that is cut short does not count. */
static bool run_round(struct bench *bench)
{
	struct measurement *measurement = &bench->measurement;
	double figures[MOST_CONTENDERS][QUANTITIES];
	for (unsigned turn = 0; turn < measurement->count; turn++) {
		const unsigned i = (measurement->rounds + turn) % measurement->count;
		if (!measurement->all[i].failure &&
		    !try_contender(bench, &measurement->all[i], false))
			return false;
		figures_of(&bench->last.outcome, figures[i]);
	}
	for (unsigned i = 0; i < measurement->count; i++)
		if (!measurement->all[i].failure)
			contender_add_run(&measurement->all[i], figures[i]);
	measurement->rounds++;
	return true;
}

/*
 * The kernel counts a child's memory from the fork, so our own is a floor under each peak. A run
 * that does nothing shows how high that floor is.
 */
static bool note_memory_floor(struct bench *bench)
{
	static const double margin = 1.1;
	struct measurement *measurement = &bench->measurement;
	double empty[QUANTITIES];
	if (!run(bench, (char *[]){"/bin/sh", "-c", ":", NULL}, NULL))
		return false;
	figures_of(&bench->last.outcome, empty);
	for (unsigned i = 0; i < measurement->count; i++)
		if (!measurement->all[i].failure &&
		    contender_figure(&measurement->all[i], QUANTITY_MEMORY, 0) <
		            margin * empty[QUANTITY_MEMORY])
			model_say(measurement->notes,
			          "Peak memory cannot be measured below about %s, so a figure near "
			          "that "
			          "may be too high.",
			          text_bytes(empty[QUANTITY_MEMORY]).text);
	return true;
}

static bool measure(struct bench *bench, const struct gc_settings *with, unsigned rounds)
{
	const struct measurement *measurement = &bench->measurement;
	if (!prepare(bench, with))
		return false;
	const uint64_t ns = bench->last.outcome.elapsed_ns * rounds * measurement->count;
	if (isatty(STDERR_FILENO))
		say("timing %u runs, which will take about %s", rounds * measurement->count,
		    text_time(ns).text);
	while (measurement->rounds < rounds)
		if (!run_round(bench))
			return false;
	return note_memory_floor(bench);
}

static int print_measurement(struct bench *bench, unsigned rounds, bool is_json)
{
	struct measurement *measurement = &bench->measurement;
	for (unsigned i = 0; i < measurement->count; i++)
		measurement->all[i].has_other_output &= !bench->output_varies;
	if (bench->was_interrupted)
		model_say(measurement->problems,
		          "The measurement was interrupted after %u of its %u rounds.",
		          measurement->rounds, rounds);
	else
		measurement_choose(measurement);
	g_autofree char *text = is_json ? finish_json(measurement_json(measurement))
	                                : measurement_text(measurement);
	const int status = print_result(text);
	return bench->was_interrupted ? bench->status : status;
}

int tune_measure(char **command, struct tune_question question, unsigned rounds, bool is_json)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *program = g_filename_display_basename(command[0]);
	struct bench bench = {.command = command};
	measurement_start(&bench.measurement, program, question.most_heap);
	child_hold_signals();
	const bool is_measured = (bench.folder = scratch_new(&error)) &&
	                         repeated_input_open(&bench.input, bench.folder, &error) &&
	                         measure(&bench, question.with, rounds);
	repeated_input_close(&bench.input);
	scratch_remove(bench.folder);
	child_release_signals();
	if (error)
		bench.status = refuse(error);
	else if (is_measured || bench.was_interrupted)
		bench.status = print_measurement(&bench, rounds, is_json);
	captured_run_clear(&bench.last);
	measurement_clear(&bench.measurement);
	g_free(bench.usual_digest);
	return bench.status;
}
