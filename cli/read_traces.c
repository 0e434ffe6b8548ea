#include "read_traces.h"

#include "load/reader.h"
#include "messages.h"
#include "recorder/proc.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 40, BAR_DELAY_US = 300 * 1000, BAR_PERIOD_US = 100 * 1000 };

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

/* Damaged input can fail babeltrace2's assertions, or overflow the stack of its parser. */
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

struct model *read_traces(char *const *folders, const struct interests *interests, GError **error)
{
	proc_raise_file_limit();
	catch_crashes();
	bar_due = g_get_monotonic_time() + BAR_DELAY_US;
	struct model *model = reader_read(folders, interests,
	                                  isatty(STDERR_FILENO) ? show_progress : NULL, error);
	if (bar_shown)
		(void)fputs("\r\033[K", stderr);
	return model;
}
