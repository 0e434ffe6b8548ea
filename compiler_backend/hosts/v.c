/*
 * V. It compiles the program and its library to one C file, and v_lines.c recovers the lines of the
 * .v files.
 *
 * A call from the user's code into the library notes the site. A call to one of the library's
 * allocators notes the type, which comes from a sizeof in the call, or else from the calling
 * function's name.
 */
#include "failure.h"
#include "rewrite/allocators.h"
#include "v_lines.h"

struct visit {
	struct unit *unit;
	GHashTable *library; /* the library's functions that may allocate, by name */
	GHashTable *relayed; /* the functions whose relay (see emit.h) is defined */
	const struct function *function;
};

/* Later releases of V put a prefix on the functions of the builtin module. */
static const char *plain_name(const struct token *name)
{
	return name->text + (g_str_has_prefix(name->text, "builtin__") ? strlen("builtin__") : 0);
}

static bool is_allocator(const struct token *name)
{
	return (strstr(name->text, "alloc") || strstr(name->text, "memdup")) &&
	       text_matches("^(_v_malloc|v_malloc|malloc_\\w+|__malloc_at_least_one|vcalloc\\w*|v_"
	                    "realloc|realloc_data|memdup\\w*)$",
	                    plain_name(name));
}

/* Functions that V generates, such as `str` methods, have no #line. `main` is always the user's. */
static bool is_users(const struct function *function)
{
	const char *file = function->body->partner->marker->file, *name = function->name->text;
	if (!g_str_has_suffix(file, ".v") && !g_str_has_suffix(file, ".vsh"))
		return strcmp(name, "main__main") == 0;
	return !strstr(file, "/vlib/") &&
	       (strstr(name, "__") || g_str_has_prefix(name, "anon_fn_")) &&
	       function->first[-1].marker != function->body->partner->marker;
}

/* `main__Box_T_int` is `Box[int]`, and `net__http__Request` is `net.http.Request`. */
static char *name_in_v(const char *symbol)
{
	GString *name = g_string_new(symbol);
	char *arguments = strstr(name->str, "_T_");
	if (arguments) {
		g_string_insert_c(g_string_erase(name, arguments - name->str, strlen("_T_")),
		                  arguments - name->str, '[');
		g_string_append_c(name, ']');
	}
	g_string_replace(name, "main__", "", 0);
	g_string_replace(name, "Array_", "[]", 0);
	g_string_replace(name, "__", ".", 0);
	g_string_truncate(name, name->len - (gsize)g_str_has_suffix(name->str, "."));
	return g_string_free(name, FALSE);
}

static char *unmangle(const char *symbol)
{
	return g_str_has_prefix(symbol, "main__") ? name_in_v(symbol) : NULL;
}

/* Returns the T of `memdup(&value, sizeof(T))`, or null. */
static const struct token *type_copied(const struct token *name)
{
	const struct token *size =
	        g_str_has_prefix(plain_name(name), "memdup") ? token_item_end(name + 2) + 1 : NULL;
	return size && token_is(size, "sizeof") && size[1].partner == size + 3 &&
	                       token_is_any(size + 4, TEXTS(")", ","))
	               ? size + 2
	               : NULL;
}

static const char *container_made_by(const struct function *function)
{
	const char *name = plain_name(function->name);
	if (text_matches("^(map_|new_map|DenseArray_|new_dense_array)", name) &&
	    !text_matches("^map_(keys|values|\\w+_string)", name))
		return "map";
	if (token_is(function->name - 1, "string") ||
	    text_matches("^(string_|map_clone_string)", name))
		return "string";
	return text_matches("^(array_|_*new_array|alloc_array_data|map_(keys|values))", name)
	               ? "array"
	               : NULL;
}

static char *type_made(const struct visit *visit, const struct token *name)
{
	const struct token *copied = type_copied(name);
	if (!copied)
		return is_users(visit->function) ? NULL
		                                 : g_strdup(container_made_by(visit->function));
	char *type = name_in_v(copied->text);
	shapes_note(visit->unit, type, "", copied->text, EXTENT_ONE);
	return type;
}

/* Returns false if the parameters cannot be passed on, as in a variadic function. */
static bool read_parameters(const struct function *function, GString *parameters,
                            GString *arguments)
{
	const struct token *opening = function->parameters;
	if (opening->partner - opening <= 2)
		return true;
	for (const struct token *first = opening + 1, *end; first < opening->partner;
	     first = end + 1) {
		const struct token *name = parameter_declared(first, end = token_item_end(first));
		if (!name)
			return false;
		g_string_append_c(parameters, ',');
		for (const struct token *token = first; token < end; token++)
			g_string_append_printf(parameters, " %s", token->text);
		g_string_append_printf(arguments, ", %s", name->text);
	}
	return true;
}

/* A relay goes before the first function that needs it, where V has declared everything. */
static bool add_relay(const struct visit *visit, const struct function *callee)
{
	if (g_hash_table_contains(visit->relayed, callee))
		return true;
	g_autoptr(GString) parameters = g_string_new(NULL), arguments = g_string_new(NULL),
	                   result = g_string_new(NULL);
	if (!read_parameters(callee, parameters, arguments))
		return false;
	for (const struct token *token = callee->first; token < callee->name; token++)
		if (token_is(token, "__attribute__"))
			token = token[1].partner;
		else if (!token_is_any(token, TEXTS("static", "extern", "inline", "__inline__",
		                                    "_Noreturn")))
			g_string_append_printf(result, "%s%s", result->len ? " " : "", token->text);
	const struct emit_relay relay = {callee->name->text, result->str, parameters->str,
	                                 arguments->str};
	unit_surround(visit->unit, visit->function->first, visit->function->first,
	              (struct emit_pair){emit_relay_definition(visit->unit->emitter, &relay), ""});
	return g_hash_table_add(visit->relayed, (void *)callee);
}

static unsigned site_of(const struct visit *visit, const struct token *name)
{
	g_autofree char *function = name_in_v(plain_name(visit->function->name));
	return gclife_emit_site(visit->unit->emitter, NULL, name->marker->file, name->line,
	                        function);
}

static void visit_call(const struct visit *visit, const struct token *name)
{
	struct unit *unit = visit->unit;
	const struct function *callee = g_hash_table_lookup(visit->library, name->text);
	const bool names_site = is_users(visit->function),
	           names_type = is_allocator(name) && !is_allocator(visit->function->name);
	if (allocator_called(name))
		unit_note_call(unit, name,
		               emit_note(unit->emitter, names_site ? NOTE_SITE : NOTE_CLAIM,
		                         site_of(visit, name)));
	if (!callee || !(names_site || names_type) || !add_relay(visit, callee))
		return;
	g_autofree char *type = names_type ? type_made(visit, name) : NULL;
	const unsigned site = names_site ? site_of(visit, name) : 0;
	unit_replace(unit, name, "");
	unit_replace(unit, name + 1,
	             emit_relay_opening(unit->emitter, name->text, names_site ? &site : NULL, type,
	                                name[1].partner > name + 2));
}

static bool makes_call(const struct function *function)
{
	FOR_EACH_INSIDE (token, function->body)
		if (token_call(token) &&
		    !token_is_any(token, TEXTS("if", "for", "while", "switch", "sizeof", "return")))
			return true;
	return false;
}

static void instrument(struct unit *unit)
{
	v_lines_restore(unit);
	g_autoptr(GHashTable) library = g_hash_table_new(g_str_hash, g_str_equal),
	                      relayed = g_hash_table_new(NULL, NULL);
	FOR_EACH_FUNCTION (function, unit)
		if (!is_users(function) && !function->name->marker->is_system &&
		    makes_call(function) && !g_str_has_prefix(function->name->text, "gclife_"))
			g_hash_table_insert(library, (void *)function->name->text,
			                    (void *)function);
	FOR_EACH_FUNCTION (function, unit)
		FOR_EACH_INSIDE (token, function->body)
			if (token_call(token))
				visit_call(&(struct visit){unit, library, relayed, function},
				           token);
}

static bool generated(const char *path)
{
	return text_matches("\\.tmp(\\.so)?\\.c$", path);
}

static bool prepare(struct launch *launch, GError **error)
{
	g_autofree char *compiler = launch_take(launch, "-cc");
	if (compiler && strstr(compiler, "tcc"))
		return fail(error, "tcc cannot compile gclife's instrumentation; leave out -cc %s",
		            compiler);
	if (compiler)
		launch_set(launch, WRAPPER_ENV_CC, compiler);
	/* Early releases have no collector by default. */
	if (!launch_has(launch, "-gc") &&
	    !text_matches("(^|\\s)-gc\\s", launch_get(launch, "VFLAGS", "")))
		launch_insert(launch, TEXTS("-gc", "boehm"));
	launch_insert(launch, TEXTS("-cc", compiler && strstr(compiler, "clang") ? WRAPPER_CLANG
	                                                                         : WRAPPER_GCC));
	launch_use_wrappers(launch, "v");
	v_lines_prepare(launch);
	return true;
}

const struct host host_v = {
        .command = "v",
        .language = "v",
        .summary = "run the V compiler",
        .variable = "VEXE",
        .tools = "vtest:c_builder",
        .prepare = prepare,
        .generated = generated,
        .reads_preprocessed = true,
        .instrument = instrument,
        .unmangle = unmangle,
        .shape_rules = {shapes_is_outside_system, NULL},
};
