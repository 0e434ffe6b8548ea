#include "cli.h"

#include "reader/reader.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BAR_WIDTH = 40, BAR_DELAY_US = 300 * 1000, BAR_PERIOD_US = 100 * 1000 };

void say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	(void)fprintf(stderr, "gclife: %s\n", message);
}

int refuse(const GError *error)
{
	say("%s", error->message);
	return EXIT_USAGE;
}

int finish_output(bool is_written)
{
	if (is_written && fflush(stdout) == 0)
		return EXIT_SUCCESS;
	say("cannot write the output: %s", g_strerror(errno));
	return EXIT_USAGE;
}

int print_result(const char *text)
{
	return finish_output(fputs(text, stdout) != EOF);
}

int exit_status_of(int wait_status)
{
	return WIFSIGNALED(wait_status) ? EXIT_SIGNALLED + WTERMSIG(wait_status)
	                                : WEXITSTATUS(wait_status);
}

int exit_status_of_spawn(const GError *error)
{
	say("%s", error->message);
	if (error->domain != G_SPAWN_ERROR)
		return EXIT_USAGE;
	return error->code == G_SPAWN_ERROR_NOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

GStrv parse_options(char **arguments, const struct usage *usage, GError **error)
{
	g_autofree char *name = g_strconcat("gclife ", arguments[0], NULL);
	g_autoptr(GOptionContext) context = g_option_context_new(usage->parameters);
	g_auto(GStrv) rest = g_strdupv(arguments);
	g_set_prgname(name);
	g_option_context_set_summary(context, usage->summary);
	g_option_context_add_main_entries(context, usage->options, NULL);
	g_option_context_set_strict_posix(context, usage->ends_at_first_operand);
	if (!g_option_context_parse_strv(context, &rest, error)) {
		g_autoptr(GError) cause = g_steal_pointer(error);
		g_set_error(error, cause->domain, cause->code, "%s; see '%s --help'",
		            cause->message, name);
		return NULL;
	}
	return g_strdupv(rest + 1 + (g_strcmp0(rest[1], "--") == 0));
}

static gint64 bar_due;
static bool bar_shown;

static void show_progress(double done)
{
	if (g_get_monotonic_time() < bar_due)
		return;
	g_autofree char *bar = g_strnfill((size_t)(done * BAR_WIDTH), '#');
	(void)fprintf(stderr, "\rReading the trace [%-*s] %2d%%", BAR_WIDTH, bar,
	              (int)(done * 100));
	bar_due = g_get_monotonic_time() + BAR_PERIOD_US;
	bar_shown = true;
}

static void give_up(int signal)
{
	static const char message[] =
	        "gclife: the trace cannot be read: it is damaged in a way that stops babeltrace2\n";
	if (!reader_is_decoding()) {
		(void)raise(signal);
		return;
	}
	(void)!write(STDERR_FILENO, message, sizeof message - 1);
	_exit(EXIT_USAGE);
}

/* babeltrace2 asserts much about its input, and parses metadata by recursion. */
static void catch_crashes(void)
{
	static char stack[1 << 16];
	static const int crashes[] = {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGTRAP};
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
		sigaction(crashes[i],
		          &(struct sigaction){.sa_handler = give_up,
		                              .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)},
		          NULL);
}

void allow_many_files(void)
{
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

struct model *read_traces(char *const *folders, const struct interests *interests, GError **error)
{
	allow_many_files();
	catch_crashes();
	bar_due = g_get_monotonic_time() + BAR_DELAY_US;
	struct model *model = reader_read(folders, interests,
	                                  isatty(STDERR_FILENO) ? show_progress : NULL, error);
	if (bar_shown)
		(void)fputs("\r\033[K", stderr);
	return model;
}
