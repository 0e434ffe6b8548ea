/* usage: starts WAY PROGRAM. Starts the program in that way, and exits with its status. */
#define _GNU_SOURCE 1
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int count, char **words)
{
	if (count < 3)
		return 2;
	const char *way = words[1];
	char **command = words + 2;
	pid_t child;
	int status = -1;
	if (strcmp(way, "execv") == 0)
		execv(*command, command);
	if (strcmp(way, "execvp") == 0)
		execvp(strrchr(*command, '/') + 1, command);
	if (strcmp(way, "fexecve") == 0)
		fexecve(open(*command, O_RDONLY), command, environ);
	if (strcmp(way, "spawn") == 0 &&
	    posix_spawn(&child, *command, NULL, NULL, command, environ) == 0)
		waitpid(child, &status, 0);
	if (strcmp(way, "spawnp") == 0 &&
	    posix_spawnp(&child, strrchr(*command, '/') + 1, NULL, NULL, command, environ) == 0)
		waitpid(child, &status, 0);
	if (strcmp(way, "system") == 0)
		status = system(*command); /* NOLINT(cert-env33-c) */
	if (strcmp(way, "popen") == 0)
		status = pclose(popen(*command, "w")); /* NOLINT(cert-env33-c) */
	return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
