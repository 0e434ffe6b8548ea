/* gclife record */
#include "child.h"
#include "cli.h"
#include "daemon.h"
#include "destination.h"
#include "executable.h"
#include "record_settings.h"
#include "scratch.h"
#include "session.h"

#include <stdio.h>

struct outcome {
	bool ran;
	int wait_status;
};

static void run_in_session(const struct record_settings *settings, const char *folder,
                           struct outcome *outcome, GError **error)
{
	char *scratch = scratch_new(error);
	struct daemon daemon = {0};
	struct session session = {0};
	if (scratch && daemon_acquire(&daemon, scratch, error) &&
	    session_start(&session, folder, settings, error)) {
		daemon_unlock(&daemon);
		g_auto(GStrv) environment =
		        record_environment(settings, session.token, scratch, error);
		outcome->ran = environment && child_run(settings->command, environment,
		                                        &outcome->wait_status, error);
	}
	g_autoptr(GError) late = NULL;
	if (!session_finish(&session, &late))
		say("warning: %s", late->message);
	daemon_release(&daemon);
	scratch_remove(scratch);
}

static void explain_nothing(const char *program)
{
	static const char *const reasons[] = {
	        [EXECUTABLE_OTHER] = "ran no program that allocates through a shared libgc, or "
	                             "cleared the environment first",
	        [EXECUTABLE_PRIVILEGED] = "is setuid or setgid, and such a program takes no orders "
	                                  "from its environment",
	        [EXECUTABLE_STATIC] =
	                "is linked statically; gclife needs a program that uses libgc.so",
	        [EXECUTABLE_OWN_LIBGC] =
	                "has libgc linked in statically; gclife needs a program that uses libgc.so",
	        [EXECUTABLE_WITHOUT_LIBGC] =
	                "does not link libgc, and ran nothing that allocates through it. To put a "
	                "Nim program on libgc, build it with 'gclife nim --trace'",
	        [EXECUTABLE_WITH_LIBGC] = "links libgc, but it allocated nothing, or its libgc is "
	                                  "older than 8.2, or it could not reach the LTTng daemon",
	};
	g_autofree char *path = g_find_program_in_path(program);
	say("nothing was traced: %s %s", program,
	    reasons[path ? executable_inspect(path) : EXECUTABLE_OTHER]);
}

static void summarise(const struct destination *destination)
{
	g_autoptr(GError) error = NULL;
	struct model *model = read_traces((char *[]){destination->path, NULL}, NULL, &error);
	struct report *report = model ? report_new(model, BY_PROCESS, host_unmangle, &error) : NULL;
	g_autofree char *summary = report ? report_summary(report) : NULL;
	g_autofree char *quoted = g_shell_quote(destination->name);
	bool is_plain =
	        g_regex_match_simple("^[\\w./][\\w./+-]*$", destination->name, G_REGEX_RAW, 0);
	if (summary)
		(void)fprintf(stderr, "%sFor more: gclife report %s\n", summary,
		              is_plain ? destination->name : quoted);
	else
		say("%s", error->message);
	report_free(report);
	model_free(model);
}

static int record(const struct record_settings *settings, struct destination *destination)
{
	g_autoptr(GError) error = NULL;
	struct outcome outcome = {0};
	child_hold_signals();
	if (!destination_claim(destination, settings->output, &error))
		return refuse(error);
	run_in_session(settings, destination->path, &outcome, &error);
	const bool is_empty = destination_drop_if_empty(destination);
	child_release_signals();
	if (!outcome.ran)
		return exit_status_of_spawn(error);
	if (is_empty)
		explain_nothing(settings->command[0]);
	else if (!settings->quiet)
		summarise(destination);
	return exit_status_of(outcome.wait_status);
}

int command_record(char **arguments)
{
	g_autoptr(GError) error = NULL;
	struct record_settings settings = {0};
	struct destination destination = {0};
	int status = record_settings_read(&settings, arguments, &error)
	                     ? record(&settings, &destination)
	                     : refuse(error);
	destination_clear(&destination);
	record_settings_clear(&settings);
	return status;
}
