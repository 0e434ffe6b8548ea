#include "crystal_source.h"

#include "lazy_regex.h"

#include <sys/stat.h>

struct crystal_source {
	Dwfl_Module *executable;
	time_t built;
	GHashTable *files;   /* their lines, or null, by path */
	GHashTable *parents; /* the last part of each name that a class inherits from; null until
	                        needed */
};

struct crystal_source *crystal_source_new(Dwfl_Module *executable, time_t built)
{
	const struct crystal_source source = {
	        executable, built,
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev),
	        NULL};
	return g_memdup2(&source, sizeof source);
}

void crystal_source_free(struct crystal_source *source)
{
	g_hash_table_unref(source->files);
	g_clear_pointer(&source->parents, g_hash_table_unref);
	g_free(source);
}

static char *read_source(const char *path, struct stat *status)
{
	char *text = NULL;
	if (g_str_has_suffix(path, ".cr") && stat(path, status) == 0 && S_ISREG(status->st_mode))
		g_file_get_contents(path, &text, NULL, NULL);
	return text;
}

static char **lines_of(struct crystal_source *source, const char *path)
{
	struct stat status;
	if (!g_hash_table_contains(source->files, path)) {
		g_autofree char *text = read_source(path, &status);
		g_hash_table_insert(source->files, g_strdup(path),
		                    text && status.st_mtime <= source->built
		                            ? g_strsplit(text, "\n", 0)
		                            : NULL);
	}
	return g_hash_table_lookup(source->files, path);
}

static void add_parents(GHashTable *parents, const char *path)
{
	static struct lazy_regex heir = LAZY_REGEX("\\bclass [^<\\n]+<\\s*(?:\\w*::)*(\\w+)");
	g_autofree char *text = read_source(path, &(struct stat){0});
	g_autoptr(GMatchInfo) match = NULL;
	for (bool more = lazy_regex_match(&heir, text, &match); more;
	     more = g_match_info_next(match, NULL))
		g_hash_table_add(parents, g_match_info_fetch(match, 1));
}

/* A subclass without methods has no code, so every file in the folders of the code is searched. */
static GHashTable *find_parents(Dwfl_Module *executable)
{
	GHashTable *parents = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) folders =
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Dwarf_Files *files;
	size_t count;
	for (Dwarf_Die *unit = NULL;
	     (unit = dwfl_module_nextcu(executable, unit, &(Dwarf_Addr){0}));) {
		for (size_t i = dwarf_getsrcfiles(unit, &files, &count) == 0 ? count : 0;
		     i-- > 0;) {
			const char *file = dwarf_filesrc(files, i, NULL, NULL);
			char *folder = file && g_str_has_suffix(file, ".cr")
			                       ? g_path_get_dirname(file)
			                       : NULL;
			g_autoptr(GDir) entries = folder && g_hash_table_add(folders, folder)
			                                  ? g_dir_open(folder, 0, NULL)
			                                  : NULL;
			for (const char *name; entries && (name = g_dir_read_name(entries));) {
				g_autofree char *path = g_build_filename(folder, name, NULL);
				add_parents(parents, path);
			}
		}
	}
	return parents;
}

static bool has_subclass(struct crystal_source *source, const char *name)
{
	const char *last = g_strrstr(name, "::");
	if (!source->parents)
		source->parents = find_parents(source->executable);
	return g_hash_table_contains(source->parents, last ? last + 2 : name);
}

static size_t indent_of(const char *line)
{
	return strspn(line, " \t");
}

/* Returns the index of the line that opens the block in which a line stands, or -1. */
static int opener_of(char **lines, int line)
{
	const size_t indent = indent_of(lines[line]);
	while (indent && --line >= 0) {
		const char *text = lines[line] + indent_of(lines[line]);
		if (*text && *text != '#' && *text != '\r' && indent_of(lines[line]) < indent)
			return line;
	}
	return -1;
}

/*
 * Blocks are found by their indentation. The search fails unless each of them is a class, a struct
 * or a module, and the outermost begins in the first column. Only the outermost may have a
 * qualified name, because any other could refer to a namespace elsewhere.
 */
struct source_class crystal_source_class(struct crystal_source *source, const char *file, int line)
{
	static struct lazy_regex constructor = LAZY_REGEX(
	                                 "^\\s+(?:private |protected )?def initialize\\b"),
	                         opener = LAZY_REGEX(
	                                 "^\\s*(?:private )?(abstract )?(class|struct|module) "
	                                 "([A-Z][\\w:]*)(?![{\\w:]|.*\\bend\\s*$)(\\()?");
	char **lines = lines_of(source, file);
	if (!lines || line < 1 || (unsigned)line > g_strv_length(lines) ||
	    !lazy_regex_match(&constructor, lines[--line], NULL))
		return (struct source_class){0};
	g_autoptr(GString) name = g_string_new(NULL);
	bool is_final = false;
	while (indent_of(lines[line])) {
		g_autoptr(GMatchInfo) match = NULL;
		if ((line = opener_of(lines, line)) < 0 ||
		    !lazy_regex_match(&opener, lines[line], &match))
			return (struct source_class){0};
		g_auto(GStrv) parts = g_match_info_fetch_all(match);
		if ((!name->len && strcmp(parts[2], "class") != 0) ||
		    (strchr(parts[3], ':') && indent_of(lines[line])))
			return (struct source_class){0};
		is_final |= !name->len && !*parts[1] && !parts[4];
		g_string_prepend(g_string_prepend(name, name->len ? "::" : ""), parts[3]);
	}
	return (struct source_class){g_strdup(name->str),
	                             is_final && !has_subclass(source, name->str)};
}
