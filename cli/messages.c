#include "messages.h"

#include "text/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };

void fit_text_to(int descriptor)
{
	struct winsize size;
	guint64 columns = 0;
	const char *chosen = g_getenv("COLUMNS");
	if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 &&
	    !(chosen && g_ascii_string_to_unsigned(chosen, 10, 1, INT_MAX, &columns, NULL)))
		columns = size.ws_col ? size.ws_col : USUAL_COLUMNS;
	text_set_width((unsigned)columns);
}

void say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *valid = g_utf8_make_valid(message, -1);
	g_autoptr(GString) line = g_string_new("gclife: ");
	const unsigned width = text_width();
	text_append_name(line, valid);
	fit_text_to(STDERR_FILENO);
	text_fit_message(line);
	text_set_width(width);
	(void)fprintf(stderr, "%s\n", line->str);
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
	/* No other text begins like this, since a name's newline is always spelt out. */
	const bool is_json = g_str_has_prefix(text, "{\n");
	return finish_output(is_json ? fputs(text, stdout) != EOF : print_fitted(text, stdout));
}

bool print_fitted(const char *text, FILE *stream)
{
	if (!text_width()) /* the text may be too large to copy for nothing */
		return fputs(text, stream) != EOF;
	g_autoptr(GString) fitted = g_string_new(text);
	text_fit(fitted);
	return fputs(fitted->str, stream) != EOF;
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
