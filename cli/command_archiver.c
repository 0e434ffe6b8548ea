/* gclife stands in for the ar and ranlib that CMake looks for beside a compiler. */
#include "cli.h"
#include "real_tool.h"

#include <unistd.h>

/* Returns what the compiler prints for an option such as -print-prog-name=ar, or null. */
static char *ask(char **compiler, const char *question, GError **error)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_addv(builder, (const char **)compiler);
	g_strv_builder_add(builder, question);
	g_auto(GStrv) command = g_strv_builder_end(builder);
	char *answer = NULL;
	return g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &answer, NULL,
	                    NULL, error)
	               ? g_strchomp(answer)
	               : NULL;
}

/* Objects for link-time optimisation can be read only with the tools of their own compiler. */
int command_archiver_wrapper(const char *name, char **arguments)
{
	g_autoptr(GError) error = NULL;
	const bool is_gcc = g_str_has_prefix(name, "gcc-");
	g_auto(GStrv) compiler = c_compiler(NULL, is_gcc ? "gcc" : "clang", &error);
	g_autofree char *question =
	        g_strconcat("-print-prog-name=", is_gcc ? name + strlen("gcc-") : name, NULL);
	g_autofree char *tool = compiler ? ask(compiler, question, &error) : NULL;
	g_autofree char *plugin =
	        tool && is_gcc ? ask(compiler, "-print-file-name=liblto_plugin.so", &error) : NULL;
	if (!tool || error)
		return refuse(error);
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_add(builder, tool);
	if (plugin)
		g_strv_builder_add_many(builder, "--plugin", plugin, NULL);
	/* After --plugin, ar accepts its operation letters only with a hyphen in front. */
	g_autofree char *letters =
	        plugin && g_str_has_suffix(name, "-ar") && *arguments && !strchr("-@", **arguments)
	                ? g_strconcat("-", *arguments++, NULL)
	                : NULL;
	if (letters)
		g_strv_builder_add(builder, letters);
	g_strv_builder_addv(builder, (const char **)arguments);
	g_auto(GStrv) command = g_strv_builder_end(builder);
	return run_instead(tool, command, environ);
}
