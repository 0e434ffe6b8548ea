#include "closing_braces.h"

#include "languages/languages.h"
#include "text/demangle.h"

#include <dwarf.h>
#include <stdio.h>

/* The search goes back through the code in steps of this many bytes. */
enum { STEP = 2, FARTHEST = 1024 };

static bool is_closing_brace(const char *path, int number)
{
	FILE *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
	g_autofree char *line = NULL;
	size_t room = 0;
	if (!file)
		return false;
	while (number > 0 && getline(&line, &room, file) > 0)
		number--;
	(void)fclose(file);
	return !number && line &&
	       g_regex_match_simple("^\\s*}[\\s);]*(/[/*].*)?$", line, G_REGEX_RAW, 0);
}

/* `level` counts the inlined calls between the function that contains the address and this one. */
static int line_before(struct debug_info *info, uint64_t address, const struct source_line *wrong,
                       unsigned level)
{
	for (uint64_t back = STEP; back < MIN(address, FARTHEST); back += STEP) {
		g_autoptr(GArray) lines = debug_info_lines(info, address - back);
		const struct source_line *line =
		        level < lines->len
		                ? &g_array_index(lines, struct source_line, lines->len - 1 - level)
		                : NULL;
		if (line && line->is_described && line->function.addr == wrong->function.addr &&
		    g_strcmp0(line->file, wrong->file) == 0 && line->line &&
		    line->line < wrong->line)
			return line->line;
	}
	return wrong->line;
}

/* A relative path starts at the folder in which the file was compiled. */
static char *whole_path(struct debug_info *info, uint64_t address, const char *path)
{
	Dwarf_Die unit;
	Dwarf_Attribute folder;
	const char *start = *path != '/' && debug_info_unit(info, address, &unit)
	                            ? dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &folder))
	                            : NULL;
	return start ? g_build_filename(start, path, NULL) : g_strdup(path);
}

/* The standard library's headers are skipped, which saves reading them for nearly every frame. */
static int line_of_construction(struct debug_info *info, uint64_t address, const GArray *lines,
                                unsigned index)
{
	const struct source_line *line = &g_array_index(lines, struct source_line, index);
	if (!line->is_described || !line->file || strstr(line->file, "/include/c++/") ||
	    g_str_has_suffix(line->file, ".c") || language_of_code(line->file, NULL))
		return line->line;
	g_autofree char *path = whole_path(info, address, line->file);
	return is_closing_brace(path, line->line)
	               ? line_before(info, address, line, lines->len - 1 - index)
	               : line->line;
}

int closing_braces_mend(struct debug_info *info, uint64_t address, GArray *lines)
{
	struct source_line *all = (void *)lines->data;
	for (unsigned i = 1; i < lines->len; i++)
		if (all[i - 1].symbol && is_constructor_symbol(all[i - 1].symbol))
			all[i].line = line_of_construction(info, address, lines, i);
	return line_of_construction(info, address, lines, 0);
}
