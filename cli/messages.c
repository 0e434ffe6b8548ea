#include "messages.h"

#include "text/text.h"

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>

void say(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *valid = g_utf8_make_valid(message, -1);
	g_autoptr(GString) line = g_string_new(NULL);
	text_append_name(line, valid);
	(void)fprintf(stderr, "gclife: %s\n", line->str);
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
