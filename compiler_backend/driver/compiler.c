#include "compiler.h"

#include "ccache.h"
#include "emit/emit.h"
#include "failure.h"
#include "install_paths.h"
#include "scratch.h"

#include <fcntl.h>
#include <unistd.h>

static void read_input_from(void *path)
{
	if (path)
		dup2(open(path, O_RDONLY | O_CLOEXEC), STDIN_FILENO);
}

/* If `diagnostics` is not null, it receives the compiler's standard error. */
static bool run(struct compiler *compiler, char *const *arguments, char **diagnostics,
                GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_autofree char *headers = install_path(INSTALL_DATA, "include");
	g_strv_builder_addv(builder, (const char **)compiler->program);
	/* That folder has only gclife's headers, so adding it changes no other #include. */
	if (cc_command_last(&compiler->command, CC_SOURCE) &&
	    !cc_command_value(&compiler->command, "-nostdinc"))
		g_strv_builder_add_many(builder, "-idirafter", headers, NULL);
	g_strv_builder_addv(builder, (const char **)arguments);
	ccache_add_options(&compiler->command, compiler->program, builder);
	g_auto(GStrv) command = g_strv_builder_end(builder);
	g_auto(GStrv) environment = g_get_environ();
	GSpawnFlags flags =
	        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN | G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
	if (compiler->ran_given)
		flags |= G_SPAWN_STDOUT_TO_DEV_NULL;
	if (arguments != compiler->arguments) {
		environment = g_environ_unsetenv(environment, "DEPENDENCIES_OUTPUT");
		environment = g_environ_unsetenv(environment, "SUNPRO_DEPENDENCIES");
	}
	return g_spawn_sync(NULL, command, environment, flags, read_input_from, compiler->input,
	                    NULL, diagnostics, &compiler->wait_status, error);
}

bool compiler_run_given(struct compiler *compiler, GError **error)
{
	g_autofree char *repeated = NULL;
	const bool ran =
	        run(compiler, compiler->arguments, compiler->ran_given ? &repeated : NULL, error);
	compiler->ran_given = true;
	return ran;
}

static bool fail_with_first_error(const char *diagnostics, GError **error)
{
	const char *line = strstr(diagnostics, "error");
	for (line = line ? line : diagnostics; line > diagnostics && line[-1] != '\n';)
		line--;
	return fail(error, "%.*s", (int)strcspn(line, "\n"), line);
}

bool compiler_run(struct compiler *compiler, GStrvBuilder *builder, GString *diagnostics,
                  GError **error)
{
	/* The last -MF wins, also over one in $GCLIFE_CC. */
	g_autofree char *unread = compiler_unread_file(compiler);
	if (compiler->ran_given)
		g_strv_builder_add_many(builder, "-w", "-MD", "-MF", unread, NULL);
	g_auto(GStrv) arguments = g_strv_builder_end(builder);
	g_autofree char *file = g_strconcat("@", compiler->scratch, "/arguments", NULL),
	                *text = compiler->command.had_response_file ? cc_response_text(arguments)
	                                                            : NULL,
	                *said = NULL;
	if ((text && !scratch_write(file + 1, text, strlen(text), error)) ||
	    !run(compiler, text ? (char *[]){file, NULL} : arguments, &said, error))
		return false;
	if (compiler->wait_status != 0)
		return fail_with_first_error(said, error);
	if (diagnostics && !compiler->ran_given)
		g_string_append(diagnostics, said);
	return true;
}

char *compiler_unread_file(const struct compiler *compiler)
{
	return g_build_filename(compiler->scratch, "dependencies", NULL);
}

void compiler_add_header(GStrvBuilder *arguments)
{
	g_autofree char *header = install_path(INSTALL_HEADERS, "gclife.h");
	g_strv_builder_add_many(arguments, "-D" EMIT_SITES_MACRO, "-include", header, NULL);
}
