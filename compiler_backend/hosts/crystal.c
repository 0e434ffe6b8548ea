/*
 * Crystal emits no C. A prelude of gclife's, in misc/crystal, has each class and each Pointer note
 * its type and give its layout, and gclife stands in for the C compiler that links.
 */
#include "failure.h"
#include "host.h"
#include "layout.h"

static const char *compiler_of(const struct launch *launch)
{
	const char *named = g_environ_getenv(launch->environment, "CRYSTAL");
	return named && *named ? named : "crystal";
}

/* Setting the variable replaces the compiler's default, so that is asked for. */
static bool extend_path(struct launch *launch, GError **error)
{
	g_autofree char *path = NULL, *own = layout_path(LAYOUT_DATA, "crystal");
	int status;
	if (!g_spawn_sync(NULL, (char **)TEXTS(compiler_of(launch), "env", "CRYSTAL_PATH"),
	                  launch->environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &path, NULL,
	                  &status, NULL) ||
	    status != 0)
		return fail(error, "cannot run %s; install it, or name it in $CRYSTAL",
		            compiler_of(launch));
	g_autofree char *both = g_strjoin(":", g_strchomp(path), own, NULL);
	launch_set(launch, "CRYSTAL_PATH", both);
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

/* Where options go: after the subcommand, or before a file that is run. -1 if nothing is built. */
static int place_for_options(const struct launch *launch)
{
	for (unsigned i = 0; i < launch->arguments->len; i++) {
		const char *word = launch->arguments->pdata[i];
		if (g_strv_contains(TEXTS("build", "run", "spec"), word))
			return (int)i + 1;
		if (*word != '-')
			return g_str_has_suffix(word, ".cr") ? (int)i : -1;
	}
	return -1;
}

static bool prepare(struct launch *launch, GError **error)
{
	const int place = place_for_options(launch);
	if (place < 0)
		return true;
	if (launch->what & TRACE_CALLS)
		return fail(error, "Crystal's methods get no breakpoints; use --trace alone");
	if (has_option(launch, "--static"))
		return fail(
		        error,
		        "with --static the program could not load gclife's runtime; leave it out");
	if (has_option(launch, "--prelude"))
		launch->warning = g_strdup(
		        "with a prelude of its own, an inlined constructor's objects have no type");
	else
		g_ptr_array_insert(launch->arguments, place, g_strdup("--prelude=gclife_prelude"));
	g_ptr_array_insert(launch->arguments, place, g_strdup("-Dgclife"));
	if (!extend_path(launch, error))
		return false;
	launch_stand_in_for_cc(launch);
	launch_use_wrappers(launch, "cc");
	return true;
}

const struct host host_crystal = {
        .command = "crystal",
        .language = "crystal",
        .summary = "run the Crystal compiler",
        .variable = "CRYSTAL",
        .prepare = prepare,
};

/* It passes its options on to the compiler. */
const struct host host_shards = {
        .command = "shards",
        .language = "crystal",
        .summary = "run Crystal's build tool",
        .variable = "SHARDS",
        .prepare = prepare,
};
