#include "roles.h"

#include "binaries.h"
#include "languages/languages.h"
#include "wrapper_names.h"

#include <dwarf.h>

bool roles_is_system_file(const char *path)
{
	static struct lazy_regex system_files = LAZY_REGEX(
	        "(^|/)(lib(c|m|dl|pthread|stdc\\+\\+|c\\+\\+(abi)?|gcc_s|gc|gccpp|gctba|cord)"
	        "(-[0-9.]+)?|ld-linux[^/]*)\\.so[.0-9]*$");
	return lazy_regex_match(&system_files, path, NULL);
}

/* A compiler may be unpacked anywhere, so look for its library's top file in each folder above. */
static void find_top_file(G_GNUC_UNUSED struct binary *sources, const void *subject,
                          GString *answer)
{
	const char *file = subject;
	bool is_found = false;
	for (const char *slash = file; !is_found && (slash = strchr(slash + 1, '/'));) {
		g_autofree char *top =
		        g_strdup_printf("%.*s/%s", (int)(slash - file), file,
		                        language_of_code(file, NULL)->library_top_file);
		is_found = g_file_test(top, G_FILE_TEST_EXISTS);
	}
	fact_put_number(answer, is_found);
}

static bool is_below_top_file(struct model *model, const char *file)
{
	const struct language *language = language_of_code(file, NULL);
	if (!language || !language->library_top_file)
		return false;
	struct fact fact = binary_ask_plainly(
	        binary_of_sources(model), fact_question("library %s", file), find_top_file, file);
	return fact_take_number(&fact);
}

static bool is_generated(const char *file)
{
	FOR_EACH_LANGUAGE (language)
		if (language->generated_suffix &&
		    g_str_has_suffix(file, language->generated_suffix))
			return true;
	return false;
}

static bool is_in_library(struct model *model, const char *symbol, const char *file)
{
	if (file && strcmp(basename(file), "??") == 0) /* code that a compiler made up */
		return true;
	const bool has_lines = file && !is_generated(file);
	FOR_EACH_LANGUAGE (language)
		if (lazy_regex_match(&language->library_symbols, symbol, NULL) ||
		    lazy_regex_match(&language->library_sources, file, NULL) ||
		    (!has_lines &&
		     lazy_regex_match(&language->lineless_library_symbols, symbol, NULL)))
			return true;
	return has_lines && is_below_top_file(model, file);
}

bool roles_is_own_file(struct model *model, const char *file)
{
	struct language *language = language_of_code(file, NULL);
	return !is_in_library(model, NULL, file) &&
	       !(language && lazy_regex_match(&language->package_sources, file, NULL));
}

/* Finds an entry's type. Returns false for void. */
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

enum signature roles_signature(struct source_line *line)
{
	Dwarf_Die result;
	if (!line->is_described || !type_of(&line->function, &result))
		return SIGNATURE_UNKNOWN;
	if (!is_untyped_pointer(result))
		return SIGNATURE_TYPED;
	return takes_size(line->function) ? SIGNATURE_SIZED : SIGNATURE_UNTYPED;
}

/*
 * Returns whether a C function is an allocator wrapper. A function that returns a typed pointer
 * knows what it allocates, so it is a site and not a wrapper.
 */
static bool is_wrapper(enum signature signature, const char *name)
{
	g_autofree char *scoped = g_strndup(name, strcspn(name, "(<"));
	const char *colon = strrchr(scoped, ':');
	return signature == SIGNATURE_SIZED ||
	       (signature != SIGNATURE_TYPED && wrapper_is_named_so(colon ? colon + 1 : scoped));
}

enum role roles_judge(struct model *model, const char *symbol, const char *name, const char *file,
                      enum signature signature)
{
	file = file && *file ? file : NULL;
	FOR_EACH_LANGUAGE (language)
		if (lazy_regex_match(&language->allocator_symbols, symbol, NULL))
			return ROLE_WRAPPER;
	const struct language *language = language_of_code(file, symbol);
	if (language && language->is_allocator ? language->is_allocator(symbol, file)
	                                       : symbol && is_wrapper(signature, name))
		return ROLE_WRAPPER;
	return is_in_library(model, symbol, file) ? ROLE_LIBRARY : ROLE_OWN;
}
