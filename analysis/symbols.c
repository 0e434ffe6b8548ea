#include "symbols.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

struct binary {
	Dwfl *session;
	Dwfl_Module *module;   /* null if it cannot be trusted */
	GHashTable *locations; /* arrays of them, by address */
	GHashTable *starts;    /* of functions, by an address within */
};

struct symbols {
	struct model *model;
	symbols_unmangle *unmangle;
	GHashTable *binaries; /* by path and build id */
};

static void binary_free(void *data)
{
	struct binary *binary = data;
	dwfl_end(binary->session);
	g_hash_table_unref(binary->locations);
	g_hash_table_unref(binary->starts);
	g_free(binary);
}

struct symbols *symbols_new(struct model *model, symbols_unmangle *unmangle)
{
	struct symbols symbols = {
	        model, unmangle,
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free)};
	return g_memdup2(&symbols, sizeof symbols);
}

void symbols_free(struct symbols *symbols)
{
	g_hash_table_unref(symbols->binaries);
	g_free(symbols);
}

/* Without a build id, all we can ask is that the file be older than the recording. */
static bool is_unchanged(Dwfl_Module *file, const struct module *recorded,
                         const struct stat *status)
{
	if (!*recorded->build_id)
		return (uint64_t)status->st_mtim.tv_sec * 1000000000 +
		               (uint64_t)status->st_mtim.tv_nsec <=
		       recorded->seen_at;
	const unsigned char *bits;
	GElf_Addr unused;
	g_autoptr(GString) hex = g_string_new(NULL);
	for (int i = 0, length = dwfl_module_build_id(file, &bits, &unused); i < length; i++)
		g_string_append_printf(hex, "%02x", bits[i]);
	return strcmp(hex->str, recorded->build_id) == 0;
}

static struct binary *open_binary(struct model *model, const struct module *recorded)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
	struct binary *binary = g_new0(struct binary, 1);
	binary->locations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	binary->starts = g_hash_table_new(NULL, NULL);
	binary->session = dwfl_begin(&callbacks);
	struct stat status;
	Dwfl_Module *file = NULL;
	if (stat(recorded->path, &status) == 0 && S_ISREG(status.st_mode))
		file = dwfl_report_elf(binary->session, recorded->path, recorded->path, -1, 0,
		                       true);
	dwfl_report_end(binary->session, NULL, NULL);
	if (file && is_unchanged(file, recorded, &status))
		binary->module = file;
	else
		model_say(model->notes, "%s %s, so its addresses are shown as numbers.",
		          recorded->path,
		          file ? "has changed since the recording" : "cannot be read any more");
	return binary;
}

static struct binary *binary_of(struct symbols *symbols, const struct module *recorded)
{
	g_autofree char *key = g_strconcat(recorded->build_id, " ", recorded->path, NULL);
	struct binary *binary = g_hash_table_lookup(symbols->binaries, key);
	if (!binary) {
		binary = open_binary(symbols->model, recorded);
		g_hash_table_insert(symbols->binaries, g_steal_pointer(&key), binary);
	}
	return binary;
}

/* In a stripped file the nearest symbol may be far away, and another function's. */
static const char *symbol_at(Dwfl_Module *module, uint64_t address)
{
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name =
	        dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
	return name && offset < symbol.st_size ? name : NULL;
}

/* By walking, because clang writes no .debug_aranges. */
static Dwarf_Die *unit_at(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
	Dwarf_Die *unit = NULL;
	while ((unit = dwfl_module_nextcu(module, unit, bias)) &&
	       dwarf_haspc(unit, address - *bias) <= 0)
		continue;
	return unit;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value = 0;
	dwarf_formudata(dwarf_attr(die, name, &attribute), &value);
	return value;
}

/* Appends the functions that were inlined at an address, and leaves in *outer where the last was
 * called. */
static void locate_inlined(Dwarf_Die *unit, Dwarf_Addr address, struct location *outer,
                           GArray *locations)
{
	Dwarf_Die *innermost = NULL, *scopes = NULL;
	Dwarf_Files *files = NULL;
	dwarf_getsrcfiles(unit, &files, NULL);
	int count = dwarf_getscopes(unit, address, &innermost) > 0
	                    ? dwarf_getscopes_die(innermost, &scopes)
	                    : 0;
	for (int i = 0; i < count; i++) {
		if (dwarf_tag(&scopes[i]) != DW_TAG_inlined_subroutine ||
		    !dwarf_diename(&scopes[i]))
			continue;
		struct location inlined = {dwarf_diename(&scopes[i]), outer->file, outer->line,
		                           outer->module, true};
		g_array_append_val(locations, inlined);
		outer->file =
		        dwarf_filesrc(files, number_of(&scopes[i], DW_AT_call_file), NULL, NULL);
		outer->line = (int)number_of(&scopes[i], DW_AT_call_line);
	}
	free(innermost);
	free(scopes);
}

static GArray *look_up(const struct binary *binary, struct frame frame)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	const uint64_t call = frame.address - 1; /* the return address may be on the next line */
	struct location outer = {.module = frame.module->path};
	Dwarf_Addr bias;
	Dwarf_Die *unit = binary->module ? unit_at(binary->module, call, &bias) : NULL;
	if (binary->module)
		outer.function = symbol_at(binary->module, call);
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, call - bias) : NULL;
	if (line && dwarf_lineno(line, &outer.line) == 0) {
		outer.file = dwarf_linesrc(line, NULL, NULL);
		locate_inlined(unit, call - bias, &outer, locations);
	}
	return g_array_append_val(locations, outer);
}

/* NOLINTNEXTLINE: the C++ runtime's name for it, which has no C header */
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

/* Nim may mangle as C++ does, so where the language is known it has the first word. */
static char *unmangle(const struct symbols *symbols, const char *symbol, const char *language)
{
	const bool is_cpp = g_str_has_prefix(symbol, "_Z");
	char *name = *language || !is_cpp ? symbols->unmangle(language, symbol) : NULL;
	return name || !is_cpp ? name : __cxa_demangle(symbol, NULL, NULL, NULL);
}

static const char *function_name(struct symbols *symbols, const char *symbol, struct frame frame,
                                 const char *language)
{
	if (!symbol) {
		g_autofree char *name =
		        g_strdup_printf("%s%s0x%" G_GINT64_MODIFIER "x",
		                        frame.module ? basename(frame.module->path) : "",
		                        frame.module ? "+" : "", frame.address);
		return model_text(symbols->model, name);
	}
	/* Without the `.part.0` of a copy that the compiler made, or the `@VERSION` of a library.
	 */
	g_autofree char *whole = g_strndup(symbol, 1 + strcspn(symbol + !!*symbol, ".@"));
	g_autofree char *unmangled = unmangle(symbols, whole, language);
	return model_text(symbols->model, unmangled ? unmangled : whole);
}

uint64_t symbols_start(struct symbols *symbols, struct frame frame)
{
	if (!frame.module)
		return 0;
	void *key = GSIZE_TO_POINTER(frame.address), *start = NULL;
	const struct binary *binary = binary_of(symbols, frame.module);
	if (!binary->module || g_hash_table_lookup_extended(binary->starts, key, NULL, &start))
		return GPOINTER_TO_SIZE(start);
	GElf_Off offset;
	GElf_Sym symbol;
	if (dwfl_module_addrinfo(binary->module, frame.address - 1, &offset, &symbol, NULL, NULL,
	                         NULL) &&
	    offset < symbol.st_size)
		start = GSIZE_TO_POINTER(frame.address - 1 - offset);
	g_hash_table_insert(binary->starts, key, start);
	return GPOINTER_TO_SIZE(start);
}

struct search {
	Dwarf_Addr address;
	Dwarf_Die found;
};

static int stop_at_function(Dwarf_Die *function, void *data)
{
	struct search *search = data;
	search->found = *function;
	return dwarf_haspc(function, search->address) > 0 ? DWARF_CB_ABORT : DWARF_CB_OK;
}

/* A copy of a function may lack parameters that its origin has. */
static int arity_of(Dwarf_Die function)
{
	Dwarf_Attribute origin;
	Dwarf_Die child;
	int arity = 0;
	if (dwarf_attr(&function, DW_AT_abstract_origin, &origin))
		dwarf_formref_die(&origin, &function);
	for (int end = dwarf_child(&function, &child); !end; end = dwarf_siblingof(&child, &child))
		arity += dwarf_tag(&child) == DW_TAG_formal_parameter;
	return arity;
}

int symbols_locate_function(struct symbols *symbols, struct frame code, GArray *locations)
{
	Dwfl_Module *file = code.module ? binary_of(symbols, code.module)->module : NULL;
	Dwarf_Addr bias = 0;
	Dwarf_Die *unit = file ? unit_at(file, code.address, &bias) : NULL;
	struct search search = {.address = code.address - bias};
	const bool is_described = unit && dwarf_getfuncs(unit, stop_at_function, &search, 0) > 0;
	struct location location = {
	        .function = function_name(symbols, file ? symbol_at(file, code.address) : NULL,
	                                  code, ""),
	        .module = model_text(symbols->model, code.module ? code.module->path : "")};
	Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, search.address) : NULL;
	const char *source = is_described ? dwarf_decl_file(&search.found) : NULL;
	if (source)
		dwarf_decl_line(&search.found, &location.line);
	else if (line && dwarf_lineno(line, &location.line) == 0)
		source = dwarf_linesrc(line, NULL, NULL);
	location.file = source ? model_text(symbols->model, source) : NULL;
	g_array_append_val(locations, location);
	return is_described ? arity_of(search.found) : -1;
}

void symbols_locate(struct symbols *symbols, struct frame frame, const char *language,
                    GArray *locations)
{
	if (!frame.module) {
		struct location nowhere = {
		        .function = function_name(symbols, NULL, frame, language), .module = ""};
		g_array_append_val(locations, nowhere);
		return;
	}
	struct binary *binary = binary_of(symbols, frame.module);
	GArray *found = g_hash_table_lookup(binary->locations, GSIZE_TO_POINTER(frame.address));
	if (!found) {
		found = look_up(binary, frame);
		for (struct location *at = (void *)found->data, *end = at + found->len; at < end;
		     at++) {
			at->function = function_name(symbols, at->function, frame, language);
			at->file = at->file ? model_text(symbols->model, at->file) : NULL;
			at->module = model_text(symbols->model, at->module);
		}
		g_hash_table_insert(binary->locations, GSIZE_TO_POINTER(frame.address), found);
	}
	g_array_append_vals(locations, found->data, found->len);
}

Dwfl_Module *symbols_file(struct symbols *symbols, const struct module *module)
{
	return binary_of(symbols, module)->module;
}

/* A function's static variable is `name.0` from gcc, and `function.name` from clang. */
const char *symbols_variable_name(struct symbols *symbols, const char *symbol)
{
	const char *dot = strchr(symbol, '.');
	if (dot && dot[1] && !g_ascii_isdigit(dot[1]) && !g_str_has_prefix(dot, ".llvm.") &&
	    !g_str_has_prefix(dot, ".lto_priv."))
		symbol = dot + 1;
	return function_name(symbols, symbol, (struct frame){0}, "");
}
