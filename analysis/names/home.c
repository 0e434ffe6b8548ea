#include "home.h"

#include "source_mark.h"
#include "symbols/binaries.h"

#include <fts.h>

enum { MOST_LEVELS_UP = 2, MOST_LEVELS_DOWN = 12, MOST_ENTRIES = 200 * 1000 };

bool home_from_mark(const struct process *process, const char *mark, struct home *home)
{
	g_auto(GStrv) parts = g_strsplit(mark, " ", 4);
	if (g_strv_length(parts) < 4)
		return false;
	*home = (struct home){
	        .path = model_text(process->model, parts[3]),
	        .checksum = (uint32_t)g_ascii_strtoull(parts[0], NULL, 16),
	        .key = (uint32_t)g_ascii_strtoull(parts[1], NULL, 16),
	        .scope = strcmp(parts[2], "0") == 0 ? NULL : model_text(process->model, parts[2]),
	        .process = process};
	return true;
}

const char *home_path(struct model *model, const char *path, bool is_placed)
{
	g_autofree char *rooted = g_canonicalize_filename(path, "/"),
	                *relative = g_strconcat(".", rooted, NULL);
	return model_text(model, *path == '/' ? rooted : is_placed ? relative : rooted + 1);
}

bool path_ends_with(const char *path, const char *tail)
{
	return g_str_has_suffix(path, tail) &&
	       (strlen(path) == strlen(tail) || path[strlen(path) - strlen(tail) - 1] == '/');
}

const char *path_without_dot(const char *path)
{
	return g_str_has_prefix(path, "./") ? path + 2 : path;
}

bool paths_may_be_one(const char *a, const char *b)
{
	return a && b &&
	       (path_ends_with(a, path_without_dot(b)) || path_ends_with(b, path_without_dot(a)));
}

static bool is_absolute(const struct home *home)
{
	return home->path && *home->path == '/';
}

static bool is_placed(const struct home *home)
{
	return is_absolute(home) || (home->path && g_str_has_prefix(home->path, "./"));
}

static bool share_a_module(const struct home *a, const struct home *b)
{
	if (!a->module || !b->module)
		return a->module == b->module;
	return strcmp(a->module->path, b->module->path) == 0 ||
	       (*a->module->build_id && strcmp(a->module->build_id, b->module->build_id) == 0);
}

/*
 * An included file may be reached by several paths, or be installed as a copy, so it is compared by
 * its contents. A file that was edited between two runs still counts as the same file.
 */
static bool marks_are_one(const struct home *a, const struct home *b)
{
	const bool is_included = a->key || b->key;
	if (a->key && a->key == b->key)
		return true;
	if (a->checksum == b->checksum)
		return is_included || a->path == b->path || !is_placed(a) || !is_placed(b);
	return is_absolute(a) && a->path == b->path && (is_included || a->process != b->process);
}

bool homes_are_one(const struct home *a, const struct home *b)
{
	if (a->scope != b->scope)
		return false;
	if (a->address || b->address)
		return share_a_module(a, b) &&
		       (a->address == b->address || (a->module->build_id != b->module->build_id &&
		                                     a->path == b->path && a->unit == b->unit));
	if (a->unit && b->unit && a->module == b->module)
		return a->unit == b->unit;
	if (a->checksum && b->checksum)
		return marks_are_one(a, b);
	if (is_placed(a) && is_placed(b))
		return a->path == b->path;
	return a->path == b->path && a->unit == b->unit && share_a_module(a, b);
}

/* `searched` is a folder below `folder` that need not be searched again, or null. */
static const char *search_below(const struct home *home, char *folder, const char *searched,
                                int *entries_left)
{
	const char *tail = home->path + (is_placed(home) ? strlen("./") : 0), *found = NULL;
	FTS *tree = fts_open((char *[]){folder, NULL},
	                     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT | FTS_XDEV, NULL);
	for (FTSENT *entry; tree && !found && --*entries_left > 0 && (entry = fts_read(tree));) {
		if (entry->fts_level >= MOST_LEVELS_DOWN ||
		    (entry->fts_level && *entry->fts_name == '.') ||
		    g_strcmp0(entry->fts_path, searched) == 0)
			fts_set(tree, entry, FTS_SKIP);
		else if (path_ends_with(entry->fts_path, tail) &&
		         source_mark_checksum_of_file(entry->fts_path) == home->checksum)
			found = model_text(home->process->model, entry->fts_path);
	}
	if (tree)
		fts_close(tree);
	return found;
}

/* Searches a module's folder and then those above it, but never one such as /home or /tmp. */
static const char *search_near(const struct home *home, const struct module *module,
                               int *entries_left)
{
	g_autofree char *folder = g_path_get_dirname(module->path), *searched = NULL;
	const char *found = NULL;
	for (int up = 0; !found && up <= MOST_LEVELS_UP && (!up || strchr(folder + 1, '/')); up++) {
		found = search_below(home, folder, searched, entries_left);
		g_free(searched);
		searched = folder;
		folder = g_path_get_dirname(searched);
	}
	return found;
}

static const char *search_near_modules(const struct home *home)
{
	int entries_left = MOST_ENTRIES;
	FOR_EACH (const struct module, module, home->process->modules) {
		const bool is_installed = g_str_has_prefix(module->path, "/usr/") ||
		                          g_str_has_prefix(module->path, "/lib");
		const char *found = *module->path == '/' && !is_installed
		                            ? search_near(home, module, &entries_left)
		                            : NULL;
		if (found)
			return found;
	}
	return NULL;
}

static void find_source(G_GNUC_UNUSED struct binary *sources, const void *home, GString *answer)
{
	fact_put_text(answer, search_near_modules(home));
}

const char *home_search(const struct home *home)
{
	if (!home->path || !home->checksum || !home->process || is_absolute(home))
		return NULL;
	struct model *model = home->process->model;
	struct fact fact = binary_ask_plainly(
	        binary_of_sources(model), fact_question("source %x %s", home->checksum, home->path),
	        find_source, home);
	const char *found = fact_take_text(&fact, model);
	return found ? model_text(model, found) : NULL;
}
