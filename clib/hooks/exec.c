/*
 * The hooks on the functions that start a program. They pass the recording's environment on to the
 * new program. Before an exec, they also write the last records of this process.
 */
#include "base/environment.h"
#include "base/libc.h"
#include "base/settings.h"
#include "base/shared_environment.h"
#include "lifecycle/exit.h"
#include "trace/ring_writer.h"

#include <alloca.h>
#include <limits.h>
#include <paths.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void announce(struct program *program, const struct program_start *start)
{
	environment_inspect(program, start);
	ring_note_start(program);
}

/*
 * Adapts `envp` to the program that is about to be started. The macro's arguments describe that
 * program, as fields of struct program_start. The new environment is built on the caller's stack,
 * because after vfork any other allocation would leak in the parent.
 */
#define CARRY(...)                                                                                 \
	struct program program;                                                                    \
	announce(&program,                                                                         \
	         &(struct program_start){.arguments = argv, .environment = envp, __VA_ARGS__});    \
	const struct carrying plan = environment_plan(envp, &program);                             \
	if (plan.room)                                                                             \
	envp = environment_carry(envp, plan, alloca(plan.room))

static bool is_executable(const char *path)
{
	return !path || access(path, X_OK) == 0;
}

static bool is_in_path(const char *file)
{
	const char *variable = getenv("PATH"), *folders = variable ? variable : "/bin:/usr/bin";
	if (strchr(file, '/'))
		return is_executable(file);
	for (const char *end;; folders = end + 1) {
		end = strchrnul(folders, ':');
		char path[PATH_MAX];
		(void)snprintf(path, sizeof path, "%.*s%s%s", (int)(end - folders), folders,
		               end > folders ? "/" : "", file);
		if (is_executable(path))
			return true;
		if (!*end)
			return false;
	}
}

#define EXEC_HOOK(name, is_promising, file, params, args, ...)                                     \
	EXPORT int name params                                                                     \
	{                                                                                          \
		CARRY(__VA_ARGS__);                                                                \
		struct exec exec = exit_by_exec(is_promising, file);                               \
		const int result = libc()->name args;                                              \
		ending_withdraw(&exec);                                                            \
		return result;                                                                     \
	}

EXEC_HOOK(execve, is_executable, path, (const char *path, char *const argv[], char *const envp[]),
          (path, argv, envp), .file = path)
EXEC_HOOK(execvpe, is_in_path, file, (const char *file, char *const argv[], char *const envp[]),
          (file, argv, envp), .file = file, .searches_path = true)
EXEC_HOOK(fexecve, is_executable, NULL, (int fd, char *const argv[], char *const envp[]),
          (fd, argv, envp), .file = "", .folder = &fd)
EXEC_HOOK(execveat, is_executable, NULL,
          (int fd, const char *path, char *const argv[], char *const envp[], int flags),
          (fd, path, argv, envp, flags), .file = path, .folder = &fd)

EXPORT int execv(const char *path, char *const argv[])
{
	return execve(path, argv, environ);
}

EXPORT int execvp(const char *file, char *const argv[])
{
	return execvpe(file, argv, environ);
}

static int exec_list(__typeof__(execve) *exec, const char *file, const char *first, va_list rest,
                     bool ends_in_environment)
{
	va_list again;
	va_copy(again, rest);
	size_t count = 1;
	while (va_arg(again, char *))
		count++;
	va_end(again);
	char **arguments = alloca((count + 1) * sizeof *arguments);
	arguments[0] = (char *)first;
	for (size_t i = 1; i <= count; i++)
		arguments[i] = va_arg(rest, char *);
	return exec(file, arguments, ends_in_environment ? va_arg(rest, char **) : environ);
}

#define LIST_HOOK(name, file, exec, ends_in_environment)                                           \
	EXPORT int name(const char *file, const char *arg, ...)                                    \
	{                                                                                          \
		va_list rest;                                                                      \
		va_start(rest, arg);                                                               \
		const int result = exec_list(exec, file, arg, rest, ends_in_environment);          \
		va_end(rest);                                                                      \
		return result;                                                                     \
	}

LIST_HOOK(execl, path, execve, false)
LIST_HOOK(execle, path, execve, true)
LIST_HOOK(execlp, file, execvpe, false)

#define SPAWN_HOOK(name, target, searches)                                                         \
	EXPORT int name(pid_t *pid, const char *target,                                            \
	                const posix_spawn_file_actions_t *file_actions,                            \
	                const posix_spawnattr_t *attrp, char *const argv[], char *const envp[])    \
	{                                                                                          \
		CARRY(.file = (target), .searches_path = (searches));                              \
		return libc()->name(pid, target, file_actions, attrp, argv, envp);                 \
	}

SPAWN_HOOK(posix_spawn, path, false)
SPAWN_HOOK(posix_spawnp, file, true)

/*
 * These functions start a shell with the process's own environment. Outside a recording, or if no
 * shell will be started, the hook only calls the C library.
 */
#define SHELL_HOOK(type, name, starts_shell, params, args)                                         \
	EXPORT type name params                                                                    \
	{                                                                                          \
		if (!settings.recording || !(starts_shell))                                        \
			return libc()->name args;                                                  \
		type result;                                                                       \
		struct program shell;                                                              \
		announce(&shell, &(struct program_start){.file = _PATH_BSHELL});                   \
		shared_environment_begin(&shell);                                                  \
		pthread_cleanup_push(shared_environment_end, NULL);                                \
		result = libc()->name args;                                                        \
		pthread_cleanup_pop(true);                                                         \
		return result;                                                                     \
	}

SHELL_HOOK(int, system, command, (const char *command), (command))
SHELL_HOOK(FILE *, popen, true, (const char *command, const char *modes), (command, modes))
SHELL_HOOK(int, wordexp, strstr(words, "$(") || strchr(words, '`'),
           (const char *words, wordexp_t *pwordexp, int flags), (words, pwordexp, flags))
