/*
 * Guesses whether Nim's configuration selects ARC or ORC. The files are scripts, so it cannot be
 * sure.
 */
#include "nim.h"

static bool names_other_memory(const char *stem, const char *suffix)
{
	g_autofree char *path = g_strconcat(stem, suffix, NULL), *text = NULL;
	return g_file_get_contents(path, &text, NULL, NULL) &&
	       g_regex_match_simple("^[^#\\n]*\\b(orc|arc|destructors)\\b", text,
	                            G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_MULTILINE, 0);
}

static bool folder_names_other_memory(const char *folder)
{
	return names_other_memory(folder, "/nim.cfg") || names_other_memory(folder, "/config.nims");
}

static bool any_names_other_memory(const char *project)
{
	g_autofree char *path = g_canonicalize_filename(project, NULL),
	                *users = g_build_filename(g_get_user_config_dir(), "nim", NULL);
	if (g_str_has_suffix(path, ".nim"))
		path[strlen(path) - strlen(".nim")] = '\0';
	if (folder_names_other_memory(users) || names_other_memory(path, ".nim.cfg") ||
	    names_other_memory(path, ".nimcfg") || names_other_memory(path, ".nims"))
		return true;
	for (char *slash; (slash = strrchr(path, '/'));) {
		*slash = '\0';
		if (folder_names_other_memory(path))
			return true;
	}
	return false;
}

bool nim_config_overrides_memory(const char *nim, const char *project)
{
	g_autofree char *version = NULL;
	return project && any_names_other_memory(project) &&
	       g_spawn_sync(NULL, (char *[]){(char *)nim, "--version", NULL}, NULL,
	                    G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &version,
	                    NULL, NULL, NULL) &&
	       strstr(version, " Version 1.");
}
