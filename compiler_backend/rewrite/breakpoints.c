#include "breakpoints.h"

/* What stands for a parameter that has no name. */
#define UNNAMED "0"

static bool any_between(const struct token *first, const struct token *end,
                        const char *const *words)
{
	for (const struct token *token = first; token < end; token++)
		if (token->kind == TOKEN_WORD && token_is_any(token, words))
			return true;
	return false;
}

static bool is_keyword(const struct token *token)
{
	return token_is_any(token, TEXTS("void", "char", "short", "int", "long", "float", "double",
	                                 "signed", "unsigned", "_Bool", "const", "volatile",
	                                 "restrict", "__restrict", "__restrict__")) ||
	       token_is_any(token - 1, TEXTS("struct", "union", "enum"));
}

/* The name in a parameter's declaration, or null. */
static const struct token *declared_name(const struct token *first, const struct token *end)
{
	const struct token *name = NULL;
	for (const struct token *token = first; token < end; token++) {
		if (token_is_any(token, TEXTS("__attribute__", "__attribute", "__typeof__",
		                              "__typeof", "typeof", "_Atomic")) &&
		    token[1].partner) {
			token = token[1].partner;
		} else if (token_is(token, "(") && token_is(token + 1, "*")) {
			end = token->partner;
			name = NULL;
		} else if (token->partner) {
			token = token->partner;
		} else if (token->kind == TOKEN_WORD) {
			name = token;
		}
	}
	return name && !is_keyword(name) ? name : NULL;
}

/* Says whether the function can pass them all on to itself. */
static bool read_parameters(const struct function *function, GPtrArray *names)
{
	const struct token *first = function->parameters + 1,
	                   *close = function->parameters->partner;
	bool passable = true;
	if (token_is(first, "void") && first + 1 == close)
		return true;
	for (const struct token *end; first < close; first = end + 1) {
		end = unit_item_end(first);
		const struct token *name = declared_name(first, end);
		passable &= name && !token_is(name, function->name->text);
		if (*first->text != '.')
			g_ptr_array_add(names, (void *)(name ? name->text : UNNAMED));
	}
	return passable;
}

/* The linker knows it by another name, which an alias would need. */
static GHashTable *find_renamed(const struct unit *unit)
{
	GHashTable *renamed = g_hash_table_new(NULL, NULL);
	for (const struct token *token = unit_first_token(unit); token->kind; token++) {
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
	const bool is_static = any_between(first, function->name, TEXTS("static"));
	/* These may have no copy to call; and those would notice the call. */
	if ((!is_static &&
	     any_between(first, function->name, TEXTS("inline", "__inline", "__inline__"))) ||
	    any_between(first, body,
	                TEXTS("always_inline", "__always_inline__", "target_clones",
	                      "__target_clones__")) ||
	    any_between(body, body->partner,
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
		if (unit_call(token) &&
		    token_is_any(token, TEXTS("setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp")))
			unit_wrap(unit, token, token[1].partner, EMIT_LANDING);
}

static void add_all(struct unit *unit, breakpoints_namer *name, void *data, GHashTable *renamed)
{
	FOR_EACH_FUNCTION (function, unit) {
		g_auto(source_name) source = {0};
		add_landings(unit, function);
		if (!any_between(function->first, function->body,
		                 TEXTS("naked", "__naked__", "no_instrument_function",
		                       "__no_instrument_function__")) &&
		    name(function, &source, data))
			add_breakpoint(unit, function, &source, exit_of(function, renamed));
	}
}

void breakpoints_add(struct unit *unit, breakpoints_namer *name, void *data)
{
	add_all(unit, name, data, NULL);
}

static bool name_c_function(const struct function *function, struct source_name *source,
                            G_GNUC_UNUSED void *unused)
{
	const struct token *name = function->name;
	if (name->marker->is_system || g_str_has_prefix(name->text, "gclife_"))
		return false;
	*source = (struct source_name){g_strdup(name->text), g_strdup(name->marker->file),
	                               name->line, NULL};
	return true;
}

void breakpoints_for_c(struct unit *unit)
{
	g_autoptr(GHashTable) renamed = find_renamed(unit);
	add_all(unit, name_c_function, NULL, renamed);
}
