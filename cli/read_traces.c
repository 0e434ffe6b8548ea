#include "read_traces.h"

#include "failure.h"
#include "hosts/unmangle.h"
#include "load/reader.h"
#include "messages.h"
#include "recorder/proc.h"
#include "symbols/binary_search.h"
#include "symbols/debug_servers.h"
#include "text/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 40, BAR_DELAY_US = 300 * 1000, BAR_PERIOD_US = 100 * 1000 };

static gint64 bar_due;
static bool bar_shown;

static GPtrArray *process_patterns; /* ends with null */

gboolean take_symbols_option(const char *option, const char *folder, G_GNUC_UNUSED void *data,
                             GError **error)
{
	if (access(folder, R_OK) != 0)
		return fail(error, "%s %s: %s", option, folder, g_strerror(errno));
	binary_search_add_folder(folder);
	return TRUE;
}

gboolean take_process_option(const char *option, const char *pattern, G_GNUC_UNUSED void *data,
                             GError **error)
{
	if (!*pattern)
		return fail(error, "%s needs the name or the id of a process", option);
	if (!process_patterns)
		g_ptr_array_add(process_patterns = g_ptr_array_new(), NULL);
	g_ptr_array_insert(process_patterns, 0, g_strdup(pattern));
	return TRUE;
}

/*
 * A terminal gets a line that is updated and then erased. A log gets one line for a file, once that
 * begins to arrive or the server has taken a while.
 */
static void show_download(const char *path, uint64_t received, uint64_t size)
{
	static gint64 due;
	static bool is_shown;
	const bool is_terminal = isatty(STDERR_FILENO);
	const gint64 now = g_get_monotonic_time();
	if (!path) {
		(void)fputs(is_shown && is_terminal ? "\r\033[K" : "", stderr);
		due = is_shown = false;
		return;
	}
	due = due ? due : now + BAR_DELAY_US;
	if (is_shown ? now < due || !is_terminal : now < due && !received)
		return;
	g_autoptr(GString) name = g_string_new(NULL);
	g_autofree char *valid = g_utf8_make_valid(basename(path), -1);
	text_append_name(name, valid);
	if (is_terminal)
		(void)fprintf(stderr, "\r\033[KDownloading symbols for %s: %s%s%s", name->str,
		              text_bytes((double)received).text, size ? " of " : "",
		              size ? text_bytes((double)size).text : "");
	else
		say("downloading symbols for %s from a debuginfod server", name->str);
	due = now + BAR_PERIOD_US;
	is_shown = true;
}

void show_downloads(void)
{
	debug_servers_set_progress(show_download);
}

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
	show_downloads();
	struct interests all = interests ? *interests : (struct interests){0};
	all.unmangle = host_unmangle;
	if (!all.stacks && all.merging == MERGE_NOTHING)
		all.merging = MERGE_TWINS;
	all.processes = process_patterns ? (char **)process_patterns->pdata : NULL;
	bar_due = g_get_monotonic_time() + BAR_DELAY_US;
	struct model *model =
	        reader_read(folders, &all, isatty(STDERR_FILENO) ? show_progress : NULL, error);
	if (bar_shown)
		(void)fputs("\r\033[K", stderr);
	return model;
}
