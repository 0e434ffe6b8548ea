#include "symbols.h"

#include "closing_braces.h"
#include "file_digest.h"
#include "languages/languages.h"
#include "model/places.h"
#include "roles.h"
#include "shorten.h"
#include "symbol_table.h"
#include "text/demangle.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct binary {
	Dwfl *session;
	Dwfl_Module *module;   /* null if the file is gone or has changed */
	GHashTable *locations; /* arrays of struct location, by address and whether the callee was
	                          known */
	GArray *table;         /* these two are read when they are first needed */
	struct debug_info *debug;
};

struct symbols {
	struct model *model;
	symbols_unmangle *unmangle;
	GHashTable *binaries; /* by path and content */
	GHashTable *binaries_by_module;
};

static void binary_free(void *data)
{
	struct binary *binary = data;
	g_clear_pointer(&binary->debug, debug_info_free);
	g_clear_pointer(&binary->table, g_array_unref);
	dwfl_end(binary->session);
	g_hash_table_unref(binary->locations);
	g_free(binary);
}

struct symbols *symbols_new(struct model *model, symbols_unmangle *unmangle)
{
	struct symbols symbols = {
	        model, unmangle,
	        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, binary_free),
	        g_hash_table_new(NULL, NULL)};
	return g_memdup2(&symbols, sizeof symbols);
}

void symbols_free(struct symbols *symbols)
{
	g_hash_table_unref(symbols->binaries);
	g_hash_table_unref(symbols->binaries_by_module);
	g_free(symbols);
}

/*
 * An old trace, or a process in a sandbox, may give neither a build id nor a digest. Then we can
 * only check that the file has not been written or renamed since the process loaded it.
 */
static bool is_too_new(const struct module *recorded)
{
	struct stat status;
	return !*recorded->build_id && recorded->digest == DIGEST_NONE &&
	       stat(recorded->path, &status) == 0 &&
	       (uint64_t)status.st_ctim.tv_sec * 1000000000 + (uint64_t)status.st_ctim.tv_nsec >
	               recorded->seen_at;
}

static bool has_digest(int file, uint64_t digest)
{
	enum { WORDS = 1 << 14 };
	g_autofree uint64_t *buffer = g_new(uint64_t, WORDS);
	return file_digest(file, buffer, WORDS) == digest;
}

static bool has_build_id(Dwfl_Module *file, const char *build_id)
{
	const unsigned char *bits;
	GElf_Addr unused;
	g_autoptr(GString) hex = g_string_new(NULL);
	for (int i = 0, length = dwfl_module_build_id(file, &bits, &unused); i < length; i++)
		g_string_append_printf(hex, "%02x", bits[i]);
	return strcmp(hex->str, build_id) == 0;
}

/* Returns a descriptor, or -1. A trace may name a device or a pipe, which must not be opened. */
static int open_regular(const char *path)
{
	return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

static struct binary *open_binary(struct model *model, const struct module *recorded)
{
	static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
	struct binary *binary = g_new0(struct binary, 1);
	binary->locations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	binary->session = dwfl_begin(&callbacks);
	const int descriptor = open_regular(recorded->path);
	const bool has_same_bytes =
	        recorded->digest == DIGEST_NONE || has_digest(descriptor, recorded->digest);
	Dwfl_Module *file = descriptor < 0 ? NULL
	                                   : dwfl_report_elf(binary->session, recorded->path,
	                                                     recorded->path, descriptor, 0, true);
	if (!file && descriptor >= 0) /* otherwise libdw has taken it */
		close(descriptor);
	dwfl_report_end(binary->session, NULL, NULL);
	if (file && has_same_bytes && !is_too_new(recorded) &&
	    (!*recorded->build_id || has_build_id(file, recorded->build_id)))
		binary->module = file;
	else
		model_say(model->notes, "%s %s, so its addresses are shown as numbers.",
		          recorded->path,
		          file ? "has changed since the recording" : "cannot be read any more");
	return binary;
}

static struct binary *binary_of(struct symbols *symbols, const struct module *recorded)
{
	struct binary *binary = g_hash_table_lookup(symbols->binaries_by_module, recorded);
	if (binary)
		return binary;
	g_autofree char *key =
	        g_strdup_printf("%s %" G_GUINT64_FORMAT " %d %s", recorded->build_id,
	                        recorded->digest, is_too_new(recorded), recorded->path);
	if (!(binary = g_hash_table_lookup(symbols->binaries, key)))
		g_hash_table_insert(symbols->binaries, g_steal_pointer(&key),
		                    binary = open_binary(symbols->model, recorded));
	g_hash_table_insert(symbols->binaries_by_module, (void *)recorded, binary);
	return binary;
}

static const struct symbol *symbol_at(struct binary *binary, uint64_t address)
{
	if (binary->module && !binary->table)
		binary->table = symbol_table_read(binary->module);
	return binary->module ? range_find(binary->table, address) : NULL;
}

/* Returns null if the file is gone or has changed. */
static struct debug_info *debug_of(struct binary *binary)
{
	if (binary->module && !binary->debug)
		binary->debug = debug_info_new(binary->module);
	return binary->debug;
}

/* Other languages may mangle as C++ does, so a known language's unmangler is tried first. */
static char *unmangle(const struct symbols *symbols, const char *symbol, const char *language)
{
	const bool is_cpp = g_str_has_prefix(symbol, "_Z");
	char *name = *language || !is_cpp ? symbols->unmangle(language, symbol) : NULL;
	return name || !is_cpp ? name : demangle(symbol);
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
	/* Drop the `.part.0` of a compiler's copy, and the `@VERSION` of a library's symbol. */
	g_autofree char *whole = g_strndup(symbol, 1 + strcspn(symbol + !!*symbol, ".@"));
	g_autofree char *unmangled = languages_function_name(symbol);
	if (!unmangled)
		unmangled = unmangle(symbols, whole, language);
	char room[LONGEST_FUNCTION + 1];
	return model_text(symbols->model,
	                  shorten(unmangled ? unmangled : whole, room, LONGEST_FUNCTION));
}

const char *symbols_name_at(struct symbols *symbols, struct frame frame)
{
	Dwfl_Module *file = frame.module ? binary_of(symbols, frame.module)->module : NULL;
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name =
	        file ? dwfl_module_addrinfo(file, frame.address, &offset, &symbol, NULL, NULL, NULL)
	             : NULL;
	return name && offset < symbol.st_size ? name : NULL;
}

uint64_t symbols_start(struct symbols *symbols, struct frame frame)
{
	const struct symbol *symbol =
	        frame.module ? symbol_at(binary_of(symbols, frame.module), frame.address - 1)
	                     : NULL;
	return symbol ? symbol->range.start : 0;
}

static struct location location_of(struct symbols *symbols, const struct source_line *line,
                                   struct frame frame, const char *language)
{
	return (struct location){function_name(symbols, line->symbol, frame, language),
	                         line->file ? model_text(symbols->model, line->file) : NULL,
	                         line->line,
	                         model_text(symbols->model, frame.module ? frame.module->path : ""),
	                         .role = ROLE_OWN};
}

int symbols_locate_function(struct symbols *symbols, struct frame code, GArray *locations)
{
	struct binary *binary = code.module ? binary_of(symbols, code.module) : NULL;
	struct source_line line = binary && debug_of(binary)
	                                  ? debug_info_function(binary->debug, code.address)
	                                  : (struct source_line){0};
	const struct symbol *symbol = binary ? symbol_at(binary, code.address) : NULL;
	line.symbol = symbol ? symbol->name : NULL;
	const struct location location = location_of(symbols, &line, code, "");
	g_array_append_val(locations, location);
	return line.is_described ? debug_info_arity(line.function) : -1;
}

static GArray *look_up(struct symbols *symbols, struct binary *binary, struct frame frame,
                       struct frame callee, const char *language)
{
	const uint64_t call = frame.address - 1; /* the return address may be on the next line */
	const struct symbol *symbol = symbol_at(binary, call);
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	g_autoptr(GArray) lines =
	        debug_of(binary)
	                ? debug_info_lines(binary->debug, call)
	                : g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct source_line)), 1);
	const struct symbol *called =
	        callee.module ? symbol_at(binary_of(symbols, callee.module), callee.address - 1)
	                      : NULL;
	if (debug_of(binary))
		closing_braces_mend(binary->debug, call, lines, called ? called->name : NULL);
	for (unsigned i = 0; i < lines->len; i++) {
		struct source_line *line = &g_array_index(lines, struct source_line, i);
		const bool is_inlined = i + 1 < lines->len;
		g_autofree char *mended =
		        symbol && !is_inlined ? languages_whole_symbol(symbol->name, line->symbol)
		                              : NULL;
		line->symbol = mended                  ? mended
		               : symbol && !is_inlined ? symbol->name
		                                       : line->symbol;
		struct location location = location_of(symbols, line, frame, language);
		location.inlined = is_inlined;
		location.role = roles_is_system_file(frame.module->path)
		                        ? ROLE_WRAPPER
		                        : roles_judge(line, location.function);
		g_array_append_val(locations, location);
	}
	return locations;
}

void symbols_locate_call(struct symbols *symbols, struct frame frame, struct frame callee,
                         const char *language, GArray *locations)
{
	struct location place;
	if (places_locate(symbols->model, frame, &place)) {
		g_array_append_val(locations, place);
		return;
	}
	if (!frame.module) {
		const struct location nowhere =
		        location_of(symbols, &(struct source_line){0}, frame, language);
		g_array_append_val(locations, nowhere);
		return;
	}
	struct binary *binary = binary_of(symbols, frame.module);
	void *key = GSIZE_TO_POINTER(frame.address * 2 + (callee.module != NULL));
	GArray *found = g_hash_table_lookup(binary->locations, key);
	if (!found)
		g_hash_table_insert(binary->locations, key,
		                    found = look_up(symbols, binary, frame, callee, language));
	g_array_append_vals(locations, found->data, found->len);
}

void symbols_locate(struct symbols *symbols, struct frame frame, const char *language,
                    GArray *locations)
{
	symbols_locate_call(symbols, frame, (struct frame){0}, language, locations);
}

enum role symbols_role(struct symbols *symbols, struct frame frame)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	enum role role = ROLE_WRAPPER;
	if (roles_is_system_file(frame.module->path))
		return role;
	if (!symbols_file(symbols, frame.module))
		return ROLE_LIBRARY;
	symbols_locate(symbols, frame, "", locations);
	FOR_EACH_ITEM (const struct location, location, locations)
		role = MIN(role, location->role);
	return role == ROLE_OWN && !symbols_start(symbols, frame) ? ROLE_NAMELESS : role;
}

Dwfl_Module *symbols_file(struct symbols *symbols, const struct module *module)
{
	return binary_of(symbols, module)->module;
}

/* A function's static variable is `name.0` from gcc, and `function.name` from clang. */
const char *symbols_variable_name(struct symbols *symbols, const char *symbol)
{
	g_autofree char *in_language = languages_variable_name(symbol);
	const char *dot = strchr(symbol, '.');
	if (in_language)
		return model_text(symbols->model, in_language);
	if (dot && dot[1] && !g_ascii_isdigit(dot[1]) && !g_str_has_prefix(dot, ".llvm.") &&
	    !g_str_has_prefix(dot, ".lto_priv."))
		symbol = dot + 1;
	return function_name(symbols, symbol, (struct frame){0}, "");
}

const char *symbols_thread_variable(struct symbols *symbols, const struct module *module,
                                    uint64_t offset)
{
	Dwfl_Module *file = module ? binary_of(symbols, module)->module : NULL;
	for (int i = 1, count = file ? dwfl_module_getsymtab(file) : 0; i < count; i++) {
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(file, i, &symbol, &(GElf_Addr){0}, NULL,
		                                           NULL, NULL);
		if (name && GELF_ST_TYPE(symbol.st_info) == STT_TLS &&
		    offset - symbol.st_value < symbol.st_size)
			return symbols_variable_name(symbols, name);
	}
	return NULL;
}
