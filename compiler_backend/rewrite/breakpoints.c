#include "breakpoints.h"

/* The expression that is traced in place of a parameter without a name. */
#define UNNAMED "0"

/* Collects the parameters' names. Returns whether the function can pass them all to itself. */
static bool read_parameters(const struct function *function, GPtrArray *names)
{
	const struct token *first = function->parameters + 1,
	                   *close = function->parameters->partner;
	bool passable = true;
	if (token_is(first, "void") && first + 1 == close)
		return true;
	for (const struct token *end; first < close; first = end + 1) {
		end = token_item_end(first);
		const struct token *name = parameter_declared(first, end);
		passable &= name && !token_is(name, function->name->text);
		if (*first->text != '.')
			g_ptr_array_add(names, (void *)(name ? name->text : UNNAMED));
	}
	return passable;
}

/* Finds the functions that have an asm label. An alias cannot refer to those by their C names. */
static GHashTable *find_renamed(const struct unit *unit)
{
	GHashTable *renamed = g_hash_table_new(NULL, NULL);
	for (const struct token *token = tokens_first(&unit->tokens); token->kind; token++) {
		if (token_is(token, "(") &&
		    token_is_any(token->partner + 1, TEXTS("asm", "__asm", "__asm__")))
			g_hash_table_add(renamed, (void *)token[-1].text);
		if (token->partner)
			token = token->partner;
	}
	return renamed;
}

static enum emit_exit exit_of(const struct function *function, GHashTable *renamed)
{
	const struct token *first = function->first, *body = function->body;
	const bool is_static = tokens_have_word(first, function->name, TEXTS("static"));
	/*
	 * An inline function may have no copy to call, and these builtins would see the extra call.
	 */
	if ((!is_static &&
	     tokens_have_word(first, function->name, TEXTS("inline", "__inline", "__inline__"))) ||
	    tokens_have_word(first, body,
	                     TEXTS("always_inline", "__always_inline__", "target_clones",
	                           "__target_clones__")) ||
	    tokens_have_word(body, body->partner,
	                     TEXTS("__builtin_return_address", "__builtin_frame_address",
	                           "__builtin_apply_args")))
		return EXIT_BY_SCOPE;
	return is_static || !renamed || g_hash_table_contains(renamed, function->name->text)
	               ? EXIT_BY_NAME
	               : EXIT_BY_ALIAS;
}

static char *module_of(const char *file)
{
	const char *name = basename(file), *dot = strrchr(name, '.');
	return dot && dot > name ? g_strndup(name, (size_t)(dot - name)) : g_strdup(name);
}

static void add_breakpoint(struct unit *unit, const struct function *function,
                           const struct source_name *source, enum emit_exit exit)
{
	g_autoptr(GPtrArray) parameters = g_ptr_array_new();
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *module = module_of(source->file);
	if (!read_parameters(function, parameters))
		exit = EXIT_BY_SCOPE;
	for (unsigned i = 0; i < parameters->len; i++) {
		char *name = source->parameter_name ? source->parameter_name(parameters->pdata[i])
		                                    : g_strdup(parameters->pdata[i]);
		g_ptr_array_add(names, name ? name : g_strdup(""));
	}
	g_ptr_array_add(parameters, NULL);
	const struct emit_function emitted = {function->name->text,
	                                      module,
	                                      source->name,
	                                      source->file,
	                                      source->line,
	                                      exit,
	                                      (const char *const *)parameters->pdata,
	                                      (const char *const *)names->pdata,
	                                      unit_function_mark(unit, function)};
	unit_open_body(unit, function, emit_breakpoint(unit->emitter, &emitted));
}

static void add_landings(struct unit *unit, const struct function *function)
{
	FOR_EACH_INSIDE (token, function->body)
		if (token_call(token) &&
		    token_is_any(token, TEXTS("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp")))
			unit_wrap(unit, token, token[1].partner, EMIT_LANDING);
}

void breakpoints_add(struct unit *unit, breakpoints_namer *name, void *data, bool is_handwritten)
{
	g_autoptr(GHashTable) renamed = is_handwritten ? find_renamed(unit) : NULL;
	FOR_EACH_FUNCTION (function, unit) {
		g_auto(source_name) source = {0};
		add_landings(unit, function);
		if (!tokens_have_word(function->first, function->body,
		                      TEXTS("naked", "__naked__", "no_instrument_function",
		                            "__no_instrument_function__")) &&
		    name(function, &source, data))
			add_breakpoint(unit, function, &source, exit_of(function, renamed));
	}
}
