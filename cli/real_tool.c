#include "real_tool.h"

#include "cli.h"

#include <errno.h>
#include <unistd.h>

int run_instead(const char *program, char **arguments, char **environment)
{
	execvpe(program, arguments, environment);
	int error = errno;
	say("cannot run %s: %s", program, g_strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* When make or configure calls gclife, $CC names gclife itself, and must be ignored. */
GStrv c_compiler(const char *variable, const char *otherwise, GError **error)
{
	const char *command = g_getenv(strchr(otherwise, '+') ? WRAPPER_ENV_CXX : WRAPPER_ENV_CC);
	if ((!command || !*command) && variable)
		command = g_getenv(variable);
	if (!command || !*command ||
	    g_regex_match_simple("(^|[/ ])gclife(-[\\w+]+)?['\"]?( |$)", command, G_REGEX_RAW, 0))
		command = otherwise;
	GStrv words = NULL;
	if (g_file_test(command, G_FILE_TEST_IS_REGULAR) && strchr(command, '/'))
		return g_strdupv((char *[]){(char *)command, NULL});
	return g_shell_parse_argv(command, NULL, &words, error) ? words : NULL;
}
