#include "marks.h"

#include "source_mark.h"

struct marks {
	const struct cc_command *command;
	const char *source;
	char *folder; /* of the compilation, as debug information has it; null without -g */
	GHashTable *checksums; /* by file */
	GHashTable *texts;     /* by the first token of the definition */
};

/* The last option that applies wins, as in the compilers. */
static char *apply_prefix_maps(const struct cc_command *command, const char *path)
{
	char *mapped = g_strdup(path);
	FOR_EACH_WORD (word, command) {
		if (!g_str_has_prefix(word->text, "-ffile-prefix-map=") &&
		    !g_str_has_prefix(word->text, "-fdebug-prefix-map="))
			continue;
		const char *old = strchr(word->text, '=') + 1, *end = strrchr(old, '=');
		if (end && strncmp(path, old, (size_t)(end - old)) == 0) {
			g_free(mapped);
			mapped = g_strconcat(end + 1, path + (end - old), NULL);
		}
	}
	return mapped;
}

static char *folder_of_compilation(const struct cc_command *command)
{
	g_autofree char *current = g_get_current_dir();
	const char *folder = current;
	bool has_debug_information = false;
	FOR_EACH_WORD (word, command) {
		if (text_matches("^-g((gdb)?[0-3]?|dwarf(-[0-9])?|line-tables-only)$", word->text))
			has_debug_information = !g_str_has_suffix(word->text, "0");
		if (g_str_has_prefix(word->text, "-fdebug-compilation-dir=") ||
		    g_str_has_prefix(word->text, "-ffile-compilation-dir="))
			folder = strchr(word->text, '=') + 1;
	}
	return has_debug_information ? apply_prefix_maps(command, folder) : NULL;
}

struct marks *marks_new(const struct cc_command *command, const char *source)
{
	const struct marks marks = {command, source, folder_of_compilation(command),
	                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	                            g_hash_table_new_full(NULL, NULL, NULL, g_free)};
	return g_memdup2(&marks, sizeof marks);
}

void marks_free(struct marks *marks)
{
	g_free(marks->folder);
	g_hash_table_unref(marks->checksums);
	g_hash_table_unref(marks->texts);
	g_free(marks);
}

uint32_t marks_checksum(struct marks *marks, const char *file)
{
	void *checksum;
	file = file ? file : marks->source;
	if (!g_hash_table_lookup_extended(marks->checksums, file, NULL, &checksum))
		g_hash_table_insert(marks->checksums, g_strdup(file),
		                    checksum =
		                            GUINT_TO_POINTER(source_mark_checksum_of_file(file)));
	return GPOINTER_TO_UINT(checksum);
}

static char *path_of(const struct marks *marks, const char *file)
{
	const bool is_absolute = g_path_is_absolute(file);
	if (!marks->folder && is_absolute)
		return g_path_get_basename(file);
	g_autofree char *whole = is_absolute ? apply_prefix_maps(marks->command, file)
	                                     : g_build_filename(marks->folder ? marks->folder : ".",
	                                                        file, NULL),
	                *rooted = g_canonicalize_filename(whole, "/");
	if (!marks->folder)
		return g_strdup(rooted + 1);
	return g_strconcat(g_path_is_absolute(whole) ? "" : ".", rooted, NULL);
}

static uint32_t key_of(const struct token *first, const struct token *last)
{
	g_autoptr(GString) text = g_string_new(basename(first->marker->file));
	for (const struct token *token = first; token <= last; token++)
		g_string_append(g_string_append_c(text, ' '), token->text);
	return source_mark_checksum(text->str, text->len);
}

const char *marks_definition(struct marks *marks, const struct token *first,
                             const struct token *last, unsigned line)
{
	char *text = g_hash_table_lookup(marks->texts, first);
	if (text)
		return text;
	const char *file = first->marker->file;
	g_autofree char *path = path_of(marks, file);
	text = g_strdup_printf(SOURCE_MARK_FORMAT, marks_checksum(marks, file),
	                       strcmp(file, marks->source) == 0 ? 0 : key_of(first, last), line,
	                       path);
	g_hash_table_insert(marks->texts, (void *)first, text);
	return text;
}
