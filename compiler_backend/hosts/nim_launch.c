/* Edits Nim's command line for a traced build. */
#include "nim.h"

#include "failure.h"
#include "install_paths.h"

#define TO_C "c", "cc", "compile", "compiletoc", "r"
#define TO_OTHERS "cpp", "compiletocpp", "objc", "compiletooc", "js", "compiletojs"
/* Build tools read the output of some of these, so they get no warning. */
#define TO_NOTHING                                                                                 \
	"buildindex", "check", "ctags", "doc", "doc0", "doc2", "doc2tex", "dump", "e",             \
	        "gendepend", "help", "jsondoc", "jsondoc0", "jsondoc2", "md2html", "md2tex",       \
	        "nop", "parse", "rst2html", "rst2tex", "secret"

/* Nim ignores case and underscores in its commands and options. */
static bool is_among(const char *word, size_t length, const char *const *names)
{
	g_autoptr(GString) name = g_string_ascii_down(g_string_new_len(word, (gssize)length));
	g_string_replace(name, "_", "", 0);
	return g_strv_contains(names, name->str);
}

static bool is_action(const struct nim_command *command, const char *const *names)
{
	return command->action && is_among(command->action, strlen(command->action), names);
}

/* Returns the value of `--name:value` or `--name=value`, if the name is one of `names`. */
static const char *value_of(const char *argument, const char *const *names)
{
	const size_t length = strcspn(argument, ":=");
	return argument[length] && is_among(argument, length, names) ? argument + length + 1 : NULL;
}

/*
 * Finds the last use of an option. Arguments after the project belong to the program that -r runs.
 */
static const char *last_option(const struct launch *launch, const struct nim_command *command,
                               const char *const *names)
{
	const char *last = NULL;
	char *const *arguments = (char *const *)launch->arguments->pdata;
	for (unsigned i = 0; i < launch->arguments->len && arguments[i] != command->project; i++)
		if (value_of(arguments[i], names))
			last = arguments[i];
	return last;
}

static void read_command(const struct launch *launch, struct nim_command *command)
{
	for (unsigned i = 0; i < launch->arguments->len && !command->project; i++) {
		const char *argument = launch->arguments->pdata[i];
		g_checksum_update(command->key, (const guchar *)argument,
		                  (gssize)strlen(argument) + 1);
		if (*argument != '-' || !argument[1])
			*(command->action ? &command->project : &command->action) = argument;
	}
}

/* Returns the argument that gives the option a value other than `wanted`, or null. */
static const char *other_choice(const struct launch *launch, const struct nim_command *command,
                                const char *const *names, const char *wanted)
{
	const char *option = last_option(launch, command, names);
	return option && g_ascii_strcasecmp(value_of(option, names), wanted) != 0 ? option : NULL;
}

static bool can_be_traced(const struct launch *launch, const struct nim_command *command,
                          GError **error)
{
	const char *memory = other_choice(launch, command, TEXTS("--mm", "--gc"), "boehm"),
	           *backend = other_choice(launch, command, TEXTS("--backend", "-b"), "c");
	if (is_action(command, TEXTS(TO_OTHERS)))
		return fail(error, "--trace needs Nim's C backend: use 'c' instead of '%s'",
		            command->action);
	if (backend)
		return fail(error, "--trace needs Nim's C backend; leave out %s", backend);
	return !memory ||
	       fail(error, "--trace needs Nim's --mm:boehm, which it sets itself; leave out %s",
	            memory);
}

/* Takes out the options that gclife replaces with its own. */
static void take_options(struct launch *launch, struct nim_command *command)
{
	for (unsigned i = 0;
	     i < launch->arguments->len && launch->arguments->pdata[i] != command->project; i++) {
		const char *option = launch->arguments->pdata[i];
		const char *cache = value_of(option, TEXTS("--nimcache"));
		const char *compiler =
		        value_of(option, TEXTS("--gcc.exe", "--clang.exe", "--gcc.linkerexe",
		                               "--clang.linkerexe"));
		if (cache) {
			g_free(command->cache);
			command->cache = g_strdup(cache);
		}
		if (compiler)
			launch_set(launch, WRAPPER_ENV_CC, compiler);
		if (cache || compiler || value_of(option, TEXTS("--linedir", "--backend", "-b")))
			g_ptr_array_remove_index(launch->arguments, i--);
	}
}

/*
 * Makes Nim 1.6 ignore a memory manager in its configuration files. It ignores --mm while its
 * backend is JavaScript. The command `js` sets the backend only before those files are read,
 * whereas options are applied both before and after. So `js` with --backend:c makes C, and obeys
 * only the --mm on the command line.
 */
static void ignore_configured_memory(struct launch *launch, struct nim_command *command)
{
	unsigned index = 0;
	const bool runs = is_action(command, TEXTS("r"));
	g_ptr_array_find(launch->arguments, command->action, &index);
	g_free(launch->arguments->pdata[index]);
	command->action = launch->arguments->pdata[index] = g_strdup("js");
	if (runs)
		launch_insert(launch, TEXTS("--run", "--usenimcache"));
	launch_insert(launch, TEXTS("--backend:c"));
}

static void add_tracing(struct launch *launch, struct nim_command *command)
{
	g_autofree char *modules = install_path(INSTALL_DATA, "nim");
	g_autofree char *path = g_strconcat("--path:", modules, NULL);
	take_options(launch, command);
	nim_use_own_cache(launch, command);
	launch_insert(launch, TEXTS(path, "-d:gclife"));
	/* Nim would otherwise find libgc's functions with dlsym, out of the rewriter's sight. */
	launch_insert(launch, TEXTS("--mm:boehm", "--dynlibOverride:gc", "--passL:-lgc",
	                            "-d:nimTypeNames", "--lineDir:on"));
	launch_insert(launch,
	              TEXTS("--gcc.exe:" WRAPPER_GCC, "--gcc.linkerexe:" WRAPPER_GCC,
	                    "--clang.exe:" WRAPPER_CLANG, "--clang.linkerexe:" WRAPPER_CLANG));
	launch_use_wrappers(launch, "nim");
	if (nim_config_overrides_memory(launch->program, command->project))
		ignore_configured_memory(launch, command);
}

/* nimble also builds the programs of the package's dependencies, and those are not traced. */
static bool is_outside(const char *package)
{
	g_autofree char *here = realpath(".", NULL);
	g_autofree char *inner = g_strconcat(here ? here : "", "/", NULL),
	                *outer = g_strconcat(package, "/", NULL);
	return !g_str_has_prefix(inner, outer) || strstr(inner + strlen(package), "/nimbledeps/");
}

bool nim_prepare(struct launch *launch, GError **error)
{
	g_autoptr(GChecksum) key = g_checksum_new(G_CHECKSUM_SHA256);
	g_autoptr(GError) refusal = NULL;
	struct nim_command command = {.key = key};
	const char *package = g_environ_getenv(launch->environment, WRAPPER_ENV_PACKAGE);
	read_command(launch, &command);
	if (!command.action || is_action(&command, TEXTS(TO_NOTHING)) ||
	    g_str_has_suffix(command.action, ".nims") || (package && is_outside(package)))
		return true;
	if (!is_action(&command, TEXTS(TO_C, TO_OTHERS)))
		launch->warning = g_strdup_printf(
		        "'nim %s' is not a command that compiles to C, so it runs without tracing",
		        command.action);
	else if (can_be_traced(launch, &command, &refusal))
		add_tracing(launch, &command);
	else if (package) /* the package's other programs may still be traced */
		launch->warning =
		        g_strdup_printf("%s. %s is built without tracing", refusal->message,
		                        command.project ? command.project : "This program");
	else
		return fail(error, "%s", refusal->message);
	g_free(command.cache);
	return true;
}
