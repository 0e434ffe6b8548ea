/* gclife dump */
#include "cli.h"
#include "failure.h"
#include "recorder/dump.h"
#include "recorder/names/trace_pass.h"
#include "recorder/notice.h"
#include "recording.h"

static bool dump(const struct target *target, const char *output, struct destination *destination,
                 GError **error)
{
	g_autofree char *session = session_find_flight(target, error);
	if (!session || !destination_claim(destination, output, error))
		return false;
	notice_set_handler(say_notice);
	const bool dumped = dump_running(session, destination, error);
	if (destination_drop_if_empty(destination) && dumped)
		return fail(error, "the flight recorder holds nothing yet");
	if (dumped && !trace_pass_run_on_dump(destination->path, session_owner_of(session).pid))
		say("warning: " TRACE_PASS_FAILURE);
	return dumped && destination_seal(destination, &(struct counts){.is_dump = true}, error);
}

int command_dump(char **arguments)
{
	g_autofree char *output = NULL;
	gboolean quiet = FALSE;
	const GOptionEntry options[] = {
	        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	         "Write the trace to DIR, which must be new or empty", "DIR"},
	        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Print no summary", NULL},
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "[PID]", "Writes what a flight recorder holds as a trace, and leaves it running.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	struct target target = {.handle = -1};
	struct destination destination = {0};
	const bool succeeded =
	        operands &&
	        (g_strv_length(operands) <= 1 ||
	         fail(&error, "dump takes the id of one process; see 'gclife dump --help'")) &&
	        (!*operands || open_target(&target, *operands, &error)) &&
	        dump(*operands ? &target : NULL, output, &destination, &error);
	if (succeeded && !quiet)
		summarise_trace(&destination);
	destination_clear(&destination);
	target_close(&target);
	return succeeded ? EXIT_SUCCESS : refuse(error);
}
