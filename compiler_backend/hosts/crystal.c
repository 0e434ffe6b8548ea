/*
 * Crystal emits no C, so nothing is rewritten. Instead, the prelude in misc/crystal makes each
 * class and each Pointer note its type and describe its fields. gclife replaces the C compiler only
 * for the link.
 */
#include "failure.h"
#include "host.h"
#include "install_paths.h"

#define COMPILER(launch) launch_get(launch, "CRYSTAL", "crystal")
#define FLAG "-Dgclife"
/* A script from misc/crystal, which is installed beside the wrappers. */
#define LINKER WRAPPER_PREFIX "crystal-link"

/*
 * Returns a folder one level below the standard library. misc/crystal/prelude/prelude.cr says why.
 */
static char *below_standard_library(const char *path, const char *own_prelude)
{
	g_auto(GStrv) folders = g_strsplit(path, ":", 0);
	for (char **folder = folders; *folder; folder++) {
		g_autofree char *prelude = g_build_filename(*folder, "prelude.cr", NULL);
		if (strcmp(*folder, own_prelude) != 0 && g_file_test(prelude, G_FILE_TEST_EXISTS))
			return g_build_filename(*folder, ".gclife", NULL);
	}
	return NULL;
}

/*
 * Setting CRYSTAL_PATH replaces the compiler's default path, so we ask the compiler for that first.
 */
static bool extend_path(struct launch *launch, GError **error)
{
	g_autofree char *path = NULL, *own = install_path(INSTALL_DATA, "crystal"),
	                *prelude = g_build_filename(own, "prelude", NULL);
	int status;
	if (!g_spawn_sync(NULL, (char **)TEXTS(COMPILER(launch), "env", "CRYSTAL_PATH"),
	                  launch->environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &path, NULL,
	                  &status, NULL) ||
	    status != 0)
		return fail(error, "cannot run %s; install it, or name it in $CRYSTAL",
		            COMPILER(launch));
	g_autofree char *below = below_standard_library(g_strchomp(path), prelude);
	g_autofree char *all = below ? g_strjoin(":", below, prelude, path, own, NULL)
	                             : g_strjoin(":", path, own, NULL);
	launch_set(launch, "CRYSTAL_PATH", all);
	return true;
}

static bool has_option(const struct launch *launch, const char *start)
{
	for (unsigned i = 0;
	     i < launch->arguments->len && strcmp(launch->arguments->pdata[i], "--") != 0; i++)
		if (g_str_has_prefix(launch->arguments->pdata[i], start))
			return true;
	return false;
}

/* Crystal accepts any prefix of `build` or of `spec/` as that subcommand. */
static bool builds(const char *command)
{
	return g_strv_contains(TEXTS("run", "eval"), command) ||
	       (*command &&
	        (g_str_has_prefix("build", command) || g_str_has_prefix("spec/", command)));
}

/* Returns the index of the subcommand, or of a file that is run without one, or else -1. */
static int find_command(const struct launch *launch)
{
	for (unsigned i = 0; i < launch->arguments->len; i++)
		if (*(const char *)launch->arguments->pdata[i] != '-')
			return (int)i;
	return -1;
}

/* Without a subcommand, the arguments go to the program, so the flag goes in CRYSTAL_OPTS. */
static void add_flag(struct launch *launch, int command)
{
	const char *given = g_environ_getenv(launch->environment, "CRYSTAL_OPTS");
	g_autofree char *options = g_strjoin(" ", FLAG, given, NULL);
	if (builds(launch->arguments->pdata[command]))
		g_ptr_array_insert(launch->arguments, command + 1, g_strdup(FLAG));
	else
		launch_set(launch, "CRYSTAL_OPTS", options);
}

static bool prepare(struct launch *launch, GError **error)
{
	const int command = find_command(launch);
	if (command < 0 ||
	    !(builds(launch->arguments->pdata[command]) ||
	      g_file_test(launch->arguments->pdata[command], G_FILE_TEST_IS_REGULAR)))
		return true;
	if (launch->what & TRACE_CALLS)
		return fail(error, "Crystal's methods get no breakpoints; use --trace alone");
	if (has_option(launch, "--static"))
		return fail(error, "with --static the program could not load gclife's runtime; "
		                   "leave out --static");
	if (has_option(launch, "--prelude"))
		launch->warning = g_strdup("--prelude replaces gclife's prelude, so the objects of "
		                           "inlined constructors may have no type");
	add_flag(launch, command);
	if (!extend_path(launch, error))
		return false;
	launch_stand_in_for_cc(launch);
	launch_set(launch, "CC", LINKER);
	launch_use_wrappers(launch, "cc");
	return true;
}

const struct host host_crystal = {
        .command = "crystal",
        .language = "crystal",
        .summary = "run the Crystal compiler",
        .variable = "CRYSTAL",
        .tools = "macro_run",
        .prepare = prepare,
};

/* shards passes its options on to the compiler, so it is prepared in the same way. */
const struct host host_shards = {
        .command = "shards",
        .language = "crystal",
        .summary = "run Crystal's build tool",
        .variable = "SHARDS",
        .tools = "macro_run",
        .prepare = prepare,
};
