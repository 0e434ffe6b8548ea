#include "roles.h"

#include "wrapper_names.h"

#include <dwarf.h>

enum pattern {
	SYSTEM_FILE,
	SYSTEM_SOURCE,
	LIBRARY_SYMBOL,
	LINELESS_LIBRARY_SYMBOL,
	ALLOCATOR_SYMBOL,
	CONSTRUCTOR,
	ALLOCATOR_SOURCE,
	ALLOCATOR_METHOD,
	PATTERNS
};

/* clang-format off */
static const char *const patterns[PATTERNS] = {
	[SYSTEM_FILE] =
		"(^|/)(lib(c|m|dl|pthread|stdc\\+\\+|c\\+\\+(abi)?|gcc_s|gc|gccpp|gctba|cord)(-[0-9.]+)?"
		"|ld-linux[^/]*)\\.so[.0-9]*$",
	[SYSTEM_SOURCE] =
		"^/usr/(local/)?(include|lib|lib64|share)/|/include/(c\\+\\+|gc)/"
		"|/gclife/crystal/|(^|/)(gc_cpp|gc_allocator|nimbase)\\.h$",
	[LIBRARY_SYMBOL] =
		"^_ZZ?N?[KVRO]*(S[tabsiod]|9__gnu_cxx|\\d+(gc_allocator|traceable_allocator))|^_start$"
		"|__(system|(pure|std|impure|core|system)Z\\w+)_u?\\d+",
	/* Crystal's, and those of Nim's that are not mangled. */
	[LINELESS_LIBRARY_SYMBOL] =
		"^\\*(GC|Pointer|Slice|Array|Deque|Hash|Set|String|IO|JSON|Crystal)\\b"
		"|^(newObj|newSeq|nimNew|rawNewString|mnewString|copyString|resizeString|toNimStr"
		"|cstrToNimstr|setLength(Str|Seq)|incrSeq|genericSeqAssign)",
	[ALLOCATOR_SYMBOL] =
		"^_Zn[wa]|^_ZN\\w+n[wa]E[mj]|^operator new"
		"|^(__crystal_|\\*(GC|Pointer\\(.*\\))(@.*)?(::|#))(m|re)alloc",
	/* Crystal writes these for each `initialize`, and gives them its line. */
	[CONSTRUCTOR] = "^(\\*.*::)?(new|allocate)($|[<:])",
	/* A method of Crystal's that is inlined has no class in its name, so its file tells. */
	[ALLOCATOR_SOURCE] = "/(gc|gc/boehm|pointer|gclife_prelude)\\.cr$",
	[ALLOCATOR_METHOD] = "^(m|re)alloc(_atomic)?$",
};
/* clang-format on */

static bool matches(enum pattern pattern, const char *text)
{
	static GRegex *compiled[PATTERNS];
	if (g_once_init_enter(&compiled[pattern]))
		g_once_init_leave(&compiled[pattern],
		                  g_regex_new(patterns[pattern], G_REGEX_RAW, 0, NULL));
	return text && g_regex_match(compiled[pattern], text, 0, NULL);
}

bool roles_is_system_file(const char *path)
{
	return matches(SYSTEM_FILE, path);
}

/* A compiler may be unpacked anywhere, so its library is known by a file at the top of it. */
static bool is_in_language_library(const char *file)
{
	static const char *const marks[][2] = {
	        {".cr", "prelude.cr"}, {".nim", "system.nim"}, {".v", "builtin/builtin.v"}};
	for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
		for (const char *slash = file;
		     g_str_has_suffix(file, marks[i][0]) && (slash = strchr(slash + 1, '/'));) {
			g_autofree char *mark =
			        g_strdup_printf("%.*s/%s", (int)(slash - file), file, marks[i][1]);
			if (g_file_test(mark, G_FILE_TEST_EXISTS))
				return true;
		}
	return false;
}

/* False for void. */
static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;
	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

static bool is_untyped_pointer(Dwarf_Die type)
{
	if (dwarf_peel_type(&type, &type) != 0 || dwarf_tag(&type) != DW_TAG_pointer_type)
		return false;
	return !type_of(&type, &type) || dwarf_peel_type(&type, &type) == 1 ||
	       (dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) == 1);
}

static bool is_size(Dwarf_Die *parameter)
{
	Dwarf_Die type, plain;
	if (dwarf_tag(parameter) != DW_TAG_formal_parameter || !type_of(parameter, &type) ||
	    dwarf_peel_type(&type, &plain) != 0 || dwarf_tag(&plain) != DW_TAG_base_type)
		return false;
	return (dwarf_diename(&type) && wrapper_is_size_type(dwarf_diename(&type))) ||
	       (dwarf_diename(parameter) && wrapper_is_size_name(dwarf_diename(parameter)));
}

static bool takes_size(Dwarf_Die function)
{
	Dwarf_Attribute origin;
	Dwarf_Die child;
	if (dwarf_attr(&function, DW_AT_abstract_origin, &origin))
		dwarf_formref_die(&origin, &function);
	for (int end = dwarf_child(&function, &child); !end; end = dwarf_siblingof(&child, &child))
		if (is_size(&child))
			return true;
	return false;
}

/* One that returns a typed pointer knows what it makes, so it is a site of its own. */
static bool is_wrapper(struct source_line *line, const char *name)
{
	g_autofree char *scoped = g_strndup(name, strcspn(name, "(<"));
	const char *colon = strrchr(scoped, ':');
	const bool is_named_so = wrapper_is_named_so(colon ? colon + 1 : scoped);
	Dwarf_Die result;
	if (!line->is_described || !type_of(&line->function, &result))
		return is_named_so;
	return is_untyped_pointer(result) && (is_named_so || takes_size(line->function));
}

enum role roles_judge(struct source_line *line, const char *name)
{
	const char *symbol = line->symbol, *file = line->file && *line->file ? line->file : NULL;
	const bool is_crystal = file ? g_str_has_suffix(file, ".cr") : symbol && *symbol == '*';
	const bool is_c = !is_crystal && !(file && g_str_has_suffix(file, ".nim"));
	const bool has_lines =
	        file && !g_str_has_suffix(file, ".nim.c") && strcmp(basename(file), "??") != 0;
	if (matches(ALLOCATOR_SYMBOL, symbol) || (is_crystal && matches(CONSTRUCTOR, symbol)) ||
	    (matches(ALLOCATOR_SOURCE, file) && matches(ALLOCATOR_METHOD, symbol)) ||
	    (symbol && is_c && is_wrapper(line, name)))
		return ROLE_WRAPPER;
	return matches(LIBRARY_SYMBOL, symbol) || matches(SYSTEM_SOURCE, file) ||
	                       (file && !has_lines && !g_str_has_suffix(file, ".c")) ||
	                       (has_lines ? is_in_language_library(file)
	                                  : matches(LINELESS_LIBRARY_SYMBOL, symbol))
	               ? ROLE_LIBRARY
	               : ROLE_OWN;
}
