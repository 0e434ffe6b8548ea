#include "symbols.h"

#include "binaries.h"
#include "closing_braces.h"
#include "languages/languages.h"
#include "model/places.h"
#include "roles.h"
#include "shorten.h"
#include "symbol_table.h"
#include "text/demangle.h"

struct symbols {
	struct model *model;
	symbols_unmangle *unmangle;
	GHashTable *calls; /* a set of struct call */
};

/* What is known of one return address. */
struct call {
	struct binary *binary;
	uint64_t address;
	const char *symbol;       /* of the function that contains it, or null */
	uint64_t start;           /* of that function, or 0 */
	int line_of_construction; /* see closing_braces_mend() */
	struct fact lines;
	GArray *locations; /* null until they are first needed */
};

static guint call_hash(const void *data)
{
	const struct call *call = data;
	return g_direct_hash(call->binary) + (guint)call->address;
}

static gboolean call_equal(const void *left, const void *right)
{
	const struct call *a = left, *b = right;
	return a->binary == b->binary && a->address == b->address;
}

static void call_free(void *data)
{
	struct call *call = data;
	g_clear_pointer(&call->locations, g_array_unref);
	g_free(call);
}

struct symbols *symbols_new(struct model *model, symbols_unmangle *unmangle)
{
	struct symbols symbols = {model, unmangle,
	                          g_hash_table_new_full(call_hash, call_equal, call_free, NULL)};
	return g_memdup2(&symbols, sizeof symbols);
}

void symbols_free(struct symbols *symbols)
{
	g_hash_table_unref(symbols->calls);
	g_free(symbols);
}

struct model *symbols_model(const struct symbols *symbols)
{
	return symbols->model;
}

static struct fact ask_at(struct symbols *symbols, const char *topic, struct frame frame,
                          fact_finder *find)
{
	return binary_ask(binary_of(symbols->model, frame.module),
	                  fact_question("%s %" G_GINT64_MODIFIER "x", topic, frame.address), find,
	                  &frame.address);
}

static GArray *functions_of(struct binary *binary)
{
	void **table = binary_part(binary, PART_FUNCTIONS, (GDestroyNotify)g_array_unref);
	if (!*table)
		*table = symbol_table_read(binary_file(binary));
	return *table;
}

static const struct symbol *symbol_at(struct binary *binary, uint64_t address)
{
	return range_find(functions_of(binary), address);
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

bool symbols_is_address_in(const char *function, const struct module *module)
{
	const char *file = basename(module->path);
	return g_str_has_prefix(function, file) && g_str_has_prefix(function + strlen(file), "+0x");
}

static void find_name(struct binary *binary, const void *address, GString *answer)
{
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name = dwfl_module_addrinfo(binary_file(binary), *(const uint64_t *)address,
	                                        &offset, &symbol, NULL, NULL, NULL);
	fact_put_text(answer, name && offset < symbol.st_size ? name : NULL);
}

const char *symbols_name_at(struct symbols *symbols, struct frame frame)
{
	struct fact fact = ask_at(symbols, "symbol", frame, find_name);
	return fact_take_text(&fact, symbols->model);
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

static void put_line(GString *answer, const struct source_line *line)
{
	fact_put_text(answer, line->symbol);
	fact_put_text(answer, line->file);
	fact_put_number(answer, (unsigned)line->line);
}

static struct source_line take_line(struct fact *fact, struct model *model)
{
	struct source_line line = {.symbol = fact_take_text(fact, model)};
	line.file = fact_take_text(fact, model);
	line.line = (int)fact_take_number(fact);
	return line;
}

static void find_function(struct binary *binary, const void *subject, GString *answer)
{
	const uint64_t address = *(const uint64_t *)subject;
	struct source_line line = debug_info_function(binary_debug(binary), address);
	const struct symbol *symbol = symbol_at(binary, address);
	line.symbol = symbol ? symbol->name : NULL;
	put_line(answer, &line);
	if (line.is_described)
		fact_put_number(answer, (unsigned)debug_info_arity(line.function));
}

int symbols_locate_function(struct symbols *symbols, struct frame code, GArray *locations)
{
	struct fact fact = ask_at(symbols, "function", code, find_function);
	const struct source_line line = take_line(&fact, symbols->model);
	const struct location location = location_of(symbols, &line, code, "");
	g_array_append_val(locations, location);
	return fact_has_more(&fact) ? (int)(fact_take_number(&fact) & INT_MAX) : -1;
}

static void find_call(struct binary *binary, const void *subject, GString *answer)
{
	/* The return address may be on the next line. */
	const uint64_t address = *(const uint64_t *)subject - 1;
	const struct symbol *symbol = symbol_at(binary, address);
	struct debug_info *debug = binary_debug(binary);
	g_autoptr(GArray) lines = debug_info_lines(debug, address);
	fact_put_text(answer, symbol ? symbol->name : NULL);
	fact_put_number(answer, symbol ? symbol->range.start : 0);
	fact_put_number(answer, (unsigned)closing_braces_mend(debug, address, lines));
	FOR_EACH_ITEM (struct source_line, line, lines) {
		put_line(answer, line);
		fact_put_number(answer, roles_signature(line));
	}
}

/* The frame must have a module. */
static struct call *call_at(struct symbols *symbols, struct frame frame)
{
	struct call call = {.binary = binary_of(symbols->model, frame.module),
	                    .address = frame.address};
	struct call *known = g_hash_table_lookup(symbols->calls, &call);
	if (known)
		return known;
	call.lines = ask_at(symbols, "call", frame, find_call);
	call.symbol = fact_take_text(&call.lines, symbols->model);
	call.start = fact_take_number(&call.lines);
	call.line_of_construction = (int)fact_take_number(&call.lines);
	g_hash_table_add(symbols->calls, known = g_memdup2(&call, sizeof call));
	return known;
}

uint64_t symbols_start(struct symbols *symbols, struct frame frame)
{
	return frame.module ? call_at(symbols, frame)->start : 0;
}

static GArray *locations_of(struct symbols *symbols, const struct call *call, struct frame frame,
                            const char *language)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	struct fact fact = call->lines;
	do {
		struct source_line line = take_line(&fact, symbols->model);
		const enum signature signature = (enum signature)fact_take_number(&fact);
		const bool is_inlined = fact_has_more(&fact);
		const char *symbol = is_inlined ? NULL : call->symbol;
		g_autofree char *mended =
		        symbol ? languages_whole_symbol(symbol, line.symbol) : NULL;
		line.symbol = mended ? mended : symbol ? symbol : line.symbol;
		struct location location = location_of(symbols, &line, frame, language);
		location.inlined = is_inlined;
		location.role = roles_is_system_file(frame.module->path)
		                        ? ROLE_WRAPPER
		                        : roles_judge(symbols->model, line.symbol,
		                                      location.function, line.file, signature);
		g_array_append_val(locations, location);
	} while (fact_has_more(&fact));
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
	struct call *call = call_at(symbols, frame);
	if (!call->locations)
		call->locations = locations_of(symbols, call, frame, language);
	const unsigned first = locations->len;
	g_array_append_vals(locations, call->locations->data, call->locations->len);
	struct location *innermost = &g_array_index(locations, struct location, first);
	const char *called = callee.module && innermost->line != call->line_of_construction
	                             ? call_at(symbols, callee)->symbol
	                             : NULL;
	if (called && is_constructor_symbol(called))
		innermost->line = call->line_of_construction;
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
	if (!call_at(symbols, frame)->lines.at)
		return ROLE_LIBRARY;
	symbols_locate(symbols, frame, "", locations);
	FOR_EACH_ITEM (const struct location, location, locations)
		role = MIN(role, location->role);
	return role == ROLE_OWN && !symbols_start(symbols, frame) ? ROLE_NAMELESS : role;
}

struct range symbols_nameless_around(struct symbols *symbols, struct frame frame)
{
	struct binary *binary = binary_of(symbols->model, frame.module);
	if (binary_detail(binary) != DETAIL_EXPORTS || !binary_file(binary))
		return (struct range){0};
	/* A return address belongs to the byte before it. */
	const struct range gap = range_gap_around(functions_of(binary), frame.address - 1);
	return (struct range){gap.start + 1, gap.end};
}

Dwfl_Module *symbols_file(struct symbols *symbols, const struct module *module)
{
	return binary_file(binary_of(symbols->model, module));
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

static void find_thread_variable(struct binary *binary, const void *offset, GString *answer)
{
	Dwfl_Module *file = binary_file(binary);
	for (int i = 1, count = dwfl_module_getsymtab(file); i < count && !answer->len; i++) {
		GElf_Sym symbol;
		const char *name = dwfl_module_getsym_info(file, i, &symbol, &(GElf_Addr){0}, NULL,
		                                           NULL, NULL);
		if (name && GELF_ST_TYPE(symbol.st_info) == STT_TLS &&
		    *(const uint64_t *)offset - symbol.st_value < symbol.st_size)
			fact_put_text(answer, name);
	}
}

const char *symbols_thread_variable(struct symbols *symbols, const struct module *module,
                                    uint64_t offset)
{
	struct fact fact = ask_at(symbols, "thread-local", (struct frame){module, offset},
	                          find_thread_variable);
	const char *symbol = fact_take_text(&fact, symbols->model);
	return symbol ? symbols_variable_name(symbols, symbol) : NULL;
}
