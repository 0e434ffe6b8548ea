/* Writes the instrumentation as C text. Only this file and emit_calls.c do. */
#include "emit.h"

#include "install_paths.h"
#include "shorten.h"
#include "source_mark.h"

const char *emit_keep(struct gclife_emitter *emitter, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *result = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return g_string_chunk_insert_const(emitter->texts, result);
}

struct gclife_emitter *gclife_emit_new(const char *language)
{
	struct gclife_emitter *emitter = g_new0(struct gclife_emitter, 1);
	emitter->texts = g_string_chunk_new(4096);
	emitter->language = gclife_emit_string(emitter, language);
	emitter->descriptors = g_string_new(NULL);
	emitter->definitions = g_string_new(NULL);
	emitter->aliases = g_string_new(NULL);
	emitter->own_codes = g_string_new(NULL);
	emitter->numbers = g_hash_table_new(NULL, NULL);
	return emitter;
}

void gclife_emit_free(struct gclife_emitter *emitter)
{
	if (!emitter)
		return;
	g_string_chunk_free(emitter->texts);
	g_string_free(emitter->descriptors, TRUE);
	g_string_free(emitter->definitions, TRUE);
	g_string_free(emitter->aliases, TRUE);
	g_string_free(emitter->own_codes, TRUE);
	g_hash_table_unref(emitter->numbers);
	g_free(emitter);
}

const char *gclife_emit_string(struct gclife_emitter *emitter, const char *text)
{
	if (!text)
		return "0";
	g_autoptr(GString) literal = g_string_new(NULL);
	/* Escaping ? and * keeps trigraphs and comment marks out of the literal. */
	for (const char *c = text; *c; c++)
		if (g_ascii_isprint(*c) && !strchr("\"\\?*", *c))
			g_string_append_c(literal, *c);
		else
			g_string_append_printf(literal, "\\%03o", (unsigned char)*c);
	return emit_keep(emitter, "\"%s\"", literal->str);
}

unsigned emit_marked_site(struct gclife_emitter *emitter, const char *type, const char *file,
                          unsigned line, const char *function, const char *source,
                          const char *type_source)
{
	const char *descriptor =
	        emit_keep(emitter, "{sizeof(struct gclife_site), %uu, %s, %s, %s, %s, %s, %s}",
	                  line, gclife_emit_string(emitter, file ? file : ""),
	                  gclife_emit_string(emitter, function), gclife_emit_string(emitter, type),
	                  emitter->language, gclife_emit_string(emitter, source),
	                  gclife_emit_string(emitter, type_source));
	void *known;
	if (g_hash_table_lookup_extended(emitter->numbers, descriptor, NULL, &known))
		return GPOINTER_TO_UINT(known);
	unsigned number = g_hash_table_size(emitter->numbers);
	g_hash_table_insert(emitter->numbers, (void *)descriptor, GUINT_TO_POINTER(number));
	g_string_append_printf(emitter->descriptors, "\t%s,\n", descriptor);
	return number;
}

unsigned gclife_emit_site(struct gclife_emitter *emitter, const char *type, const char *file,
                          unsigned line, const char *function)
{
	return emit_marked_site(emitter, type, file, line, function, NULL, NULL);
}

const char *gclife_emit_prologue(struct gclife_emitter *emitter)
{
	return emit_keep(emitter, "#define %s\n#include <gclife.h>\n", EMIT_SITES_MACRO);
}

/*
 * The constructor has a priority so that it runs before the program's, whose calls are traced too.
 */
static const char table[] =
        "static const struct gclife_definition gclife_definitions[] = {\n%s};\n"
        "static volatile unsigned int gclife_switches[%u];\n"
        "static const struct gclife_unit gclife_unit = {sizeof(struct gclife_unit),\n"
        "\tsizeof(struct gclife_definition), %uu, %s, gclife_definitions, gclife_switches};\n"
        "static __inline__ unsigned int gclife_switch(unsigned int gclife_number)\n"
        "{\n\treturn gclife_switches[gclife_number];\n}\n"
        "static __attribute__((__constructor__(101), __no_instrument_function__)) void "
        "gclife_on_load(void)\n"
        "{\n\tgclife_loaded(&gclife_unit);\n}\n"
        "static __attribute__((__destructor__(101), __no_instrument_function__)) void "
        "gclife_on_unload(void)\n"
        "{\n\tgclife_unloaded(&gclife_unit);\n}\n%s";

static const char own_codes[] =
        "%s__extension__ static const gclife_code gclife_own_codes[] = {\n%s};\n"
        "static __inline__ gclife_code gclife_own_code(unsigned int gclife_number)\n"
        "{\n\treturn gclife_own_codes[gclife_number];\n}\n";

/* gclife.h declares both functions, and gcc warns of a static function that is never defined. */
static const char no_switches[] =
        "static __inline__ unsigned int gclife_switch(unsigned int gclife_number)\n"
        "{\n\treturn (void)gclife_number, 0;\n}\n%s";
static const char no_own_codes[] =
        "static __inline__ gclife_code gclife_own_code(unsigned int gclife_number)\n"
        "{\n\treturn (void)gclife_number, (gclife_code)0;\n}\n";

static const char *function_table(struct gclife_emitter *emitter)
{
	const char *aliases = emitter->aliases->len
	                              ? emit_keep(emitter, own_codes, emitter->aliases->str,
	                                          emitter->own_codes->str)
	                              : no_own_codes;
	return emitter->functions
	               ? emit_keep(emitter, table, emitter->definitions->str, emitter->functions,
	                           emitter->functions, emitter->language, aliases)
	               : emit_keep(emitter, no_switches, aliases);
}

/* The table's symbol tells the reader which file the local symbols beside it come from. */
const char *gclife_emit_epilogue(struct gclife_emitter *emitter)
{
	const char *name = emitter->checksum
	                           ? emit_keep(emitter, SOURCE_MARK_TABLE "%x", emitter->checksum)
	                           : "gclife_sites";
	return emit_keep(
	        emitter,
	        "\nstatic const struct gclife_site %s[]%s = {\n%s\t{0, 0, 0, 0, 0, 0, 0, 0}\n};\n"
	        "static __inline__ const struct gclife_site *gclife_site(unsigned int "
	        "gclife_number)\n"
	        "{\n\treturn &%s[gclife_number];\n}\n%s",
	        name, emitter->checksum ? " __attribute__((__used__))" : "",
	        emitter->descriptors->str, name, function_table(emitter));
}

const char *emit_argument_opening(struct gclife_emitter *emitter, unsigned site, bool is_pointer)
{
	return emit_keep(emitter, "gclife_%s_at(gclife_site(%u), ", is_pointer ? "pointer" : "size",
	                 site);
}

#define CALLERS_SITE "gclife_callers_site"

const char *emit_inner_opening(struct gclife_emitter *emitter, unsigned site, bool is_pointer)
{
	return emit_keep(emitter, "gclife_%s_within(" CALLERS_SITE ", gclife_site(%u), ",
	                 is_pointer ? "pointer" : "size", site);
}

/* Object files that were built separately must agree on this hash. It is never 0. */
static unsigned hash_of_name(const char *name)
{
	return (unsigned)shorten_hash(name) | 1;
}

const char *emit_wrapper_entry(struct gclife_emitter *emitter, const char *name)
{
	return emit_keep(emitter,
	                 "const struct gclife_site *const " CALLERS_SITE " = gclife_called(%uu);",
	                 hash_of_name(name));
}

const char *emit_calling_note(struct gclife_emitter *emitter, unsigned site, const char *callee)
{
	return emit_keep(emitter, "gclife_calling(gclife_site(%u), %uu)", site,
	                 hash_of_name(callee));
}

const char *emit_passing_note(struct gclife_emitter *emitter, const char *callee)
{
	return emit_keep(emitter, "gclife_calling(" CALLERS_SITE ", %uu)", hash_of_name(callee));
}

/* The comma operator turns an array into a pointer, and a bit-field into a plain number. */
struct emit_pair emit_after_argument(struct gclife_emitter *emitter, const char *note)
{
	return (struct emit_pair){"(__extension__({__auto_type gclife_argument = ((void)0, ",
	                          emit_keep(emitter, "); %s; gclife_argument;}))", note)};
}

struct emit_pair emit_new_expression(struct gclife_emitter *emitter, const char *pointer_type,
                                     bool is_array)
{
	return (struct emit_pair){emit_keep(emitter, " gclife_made((gclife_new%s((%s)0), ",
	                                    is_array ? "_array" : "", pointer_type),
	                          "))"};
}

const char *emit_cxx_size_opening(struct gclife_emitter *emitter, const char *type)
{
	return emit_keep(emitter, " gclife_typed_size_at(0, gclife_signature<%s>(), ", type);
}

const char *emit_relay_definition(struct gclife_emitter *emitter, const struct emit_relay *relay)
{
	return emit_keep(emitter,
	                 "static __inline__ __attribute__((__always_inline__, __artificial__)) %s "
	                 "gclife_call_%s("
	                 "const struct gclife_site *gclife_where, const char *gclife_name%s) "
	                 "{const struct gclife_site *const gclife_kept "
	                 "__attribute__((__cleanup__(gclife_end_call))) = "
	                 "gclife_current_scope; if (gclife_where) gclife_scope(gclife_where); "
	                 "if (gclife_name) gclife_type(gclife_name); %s%s(%s);} ",
	                 relay->result, relay->name, relay->parameters,
	                 strcmp(relay->result, "void") == 0 ? "" : "return ", relay->name,
	                 relay->arguments + !!*relay->arguments);
}

const char *emit_relay_opening(struct gclife_emitter *emitter, const char *name,
                               const unsigned *site, const char *type, bool has_arguments)
{
	return emit_keep(emitter, "gclife_call_%s(%s, %s%s", name,
	                 site ? emit_keep(emitter, "gclife_site(%u)", *site) : "0",
	                 gclife_emit_string(emitter, type), has_arguments ? ", " : "");
}

const char *emit_call_opening(struct gclife_emitter *emitter, const char *note)
{
	return emit_keep(emitter, "(%s, ", note);
}

const char *emit_note(struct gclife_emitter *emitter, const char *kind, unsigned site)
{
	return emit_keep(emitter, "%s(gclife_site(%u))", kind, site);
}

const char *emit_type_note(struct gclife_emitter *emitter, const char *expression)
{
	return emit_keep(emitter, "gclife_type(%s)", expression);
}

const char *gclife_emit_allocation(struct gclife_emitter *emitter, unsigned site,
                                   const char *allocator, const char *size)
{
	if (site >= g_hash_table_size(emitter->numbers))
		return NULL;
	return emit_keep(emitter, "%s(%s(%s)))", allocator,
	                 emit_argument_opening(emitter, site, false), size);
}

const char *gclife_emit_typed_allocation(struct gclife_emitter *emitter, unsigned site,
                                         const char *type_name, const char *allocator,
                                         const char *size)
{
	if (site >= g_hash_table_size(emitter->numbers))
		return NULL;
	return emit_keep(emitter, "%s(gclife_typed_size_at(gclife_site(%u), (%s), (%s)))",
	                 allocator, site, type_name, size);
}

const char *const *gclife_emit_compile_flags(struct gclife_emitter *emitter)
{
	g_autofree char *headers = install_path(INSTALL_HEADERS, NULL);
	emitter->compile_flags[0] = emit_keep(emitter, "-I%s", headers);
	return emitter->compile_flags;
}

const char *const *gclife_emit_link_flags(struct gclife_emitter *emitter)
{
	g_autofree char *libraries = install_path(INSTALL_LIBRARIES, NULL);
	/*
	 * The library is named by its path, because -L would change where other libraries are
	 * found. For the same reason, the run path is a folder that has no other library. The path
	 * follows -Xlinker, because gcc names its auxiliary files by the number of inputs.
	 */
	const char *flags[G_N_ELEMENTS(emitter->link_flags)] = {
	        "-Wl,--push-state,--no-as-needed",
	        "-Xlinker",
	        emit_keep(emitter, "%s/libgclife.so", libraries),
	        "-Wl,--pop-state",
	        "-Xlinker",
	        "-rpath",
	        "-Xlinker",
	        emit_keep(emitter, "%s/gclife", libraries)};
	return memcpy(emitter->link_flags, flags, sizeof flags);
}
