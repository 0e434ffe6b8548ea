/* gclife snapshot */
#include "cli.h"
#include "failure.h"
#include "heap/holders.h"
#include "read_traces.h"
#include "recorder/destination.h"
#include "recorder/outside/snapshot.h"
#include "report/survey.h"
#include "text/text.h"

enum { TYPES_SHOWN = 10 };

/* A number is a process. A core file with such a name can be given as ./NAME. */
static bool read_subject(const char *text, struct snapshot_order *order, GError **error)
{
	if (*text && !text[strspn(text, "0123456789")])
		return (!order->executable ||
		        fail(error,
		             "--exe is for a core file; a running process has its own program")) &&
		       read_id(text, "process", &order->pid, error);
	order->core = text;
	return true;
}

static void append_next_steps(GString *text, const char *folder)
{
	g_autoptr(GString) command =
	        g_string_new(*folder == '-' ? "gclife holders -- " : "gclife holders ");
	text_append_argument(command, folder);
	text_append_command(g_string_append_c(text, '\n'), "For more: ", command->str);
}

static char *summarise(const struct destination *destination, GError **error)
{
	struct model *model = read_traces((char *[]){destination->path, NULL},
	                                  &(struct interests){.heap = true}, error);
	struct symbols *symbols = symbols_new(model, host_unmangle);
	struct holders *holders =
	        model ? holders_new(model, &(struct why_choice){.depth = 1}, symbols, error) : NULL;
	GString *text = holders ? g_string_new(NULL) : NULL;
	if (holders) {
		survey_append_summary(text, holders, TYPES_SHOWN);
		append_next_steps(text, destination->name);
	}
	holders_free(holders);
	symbols_free(symbols);
	model_free(model);
	return text ? g_string_free(text, FALSE) : NULL;
}

static bool take(struct snapshot_order *order, const char *output, struct destination *destination,
                 GError **error)
{
	if (!destination_claim(destination, output, error) ||
	    (order->has_values && !destination_make_private(destination, error)))
		return false;
	show_downloads();
	order->folder = destination->path;
	const bool is_taken = snapshot_take(order, NULL, error);
	destination_drop_if_empty(destination);
	return is_taken;
}

int command_snapshot(char **arguments)
{
	g_autofree char *output = NULL, *executable = NULL;
	gboolean quiet = FALSE, values = FALSE;
	const GOptionEntry options[] = {
	        {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output,
	         "Write the trace to DIR, which must be new or empty", "DIR"},
	        {"exe", 0, 0, G_OPTION_ARG_FILENAME, &executable,
	         "The program that the core file came from", "FILE"},
	        {"values", 0, 0, G_OPTION_ARG_NONE, &values,
	         "Also write some objects' contents, for 'gclife why'", NULL},
	        {"quiet", 'q', 0, G_OPTION_ARG_NONE, &quiet, "Print no summary", NULL},
	        SYMBOLS_OPTION,
	        G_OPTION_ENTRY_NULL,
	};
	const struct usage usage = {
	        "PID|CORE",
	        "Reads the heap of a running process or a core file, and shows what fills it.",
	        options, false};
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) operands = parse_options(arguments, &usage, &error);
	struct snapshot_order order = {.executable = executable, .has_values = values};
	struct destination destination = {0};
	const bool is_taken =
	        operands &&
	        (g_strv_length(operands) == 1 ||
	         fail(&error, "snapshot needs the id of one process, or one core file; see 'gclife "
	                      "snapshot --help'")) &&
	        read_subject(*operands, &order, &error) &&
	        take(&order, output, &destination, &error);
	g_autofree char *text = !is_taken ? NULL
	                        : quiet   ? g_strdup("")
	                                  : summarise(&destination, &error);
	destination_clear(&destination);
	return text ? print_result(text) : refuse(error);
}
