/*
 * Nit. nit_alloc allocates everything, mostly within the NEW_ or BOX_ function of a type. The call
 * to that function notes the site, and the function itself notes the type.
 *
 * Nit's C has no #line. The generated c_functions_hash.c gives each method's name and first line,
 * so that line is the site of every allocation in the method.
 */
#include "host.h"
#include "rewrite/breakpoints.h"

struct visit {
	struct unit *unit;
	GHashTable *methods; /* `module$Class$method (file.nit:line)`, by C function */
	const struct function *function;
};

static GHashTable *read_methods(const char *source)
{
	GHashTable *methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	g_autofree char *folder = g_path_get_dirname(source);
	g_autofree char *path = g_build_filename(folder, "c_functions_hash.c", NULL), *text = NULL;
	if (!g_file_get_contents(path, &text, NULL, NULL))
		return methods;
	char *position;
	for (char *line = strtok_r(text, "\n", &position); line;
	     line = strtok_r(NULL, "\n", &position)) {
		char *middle = strstr(line, "\",\"");
		if (!middle || !g_str_has_prefix(line, "{\"") || !g_str_has_suffix(line, "\"},"))
			continue;
		line[strlen(line) - strlen("},")] = '\0';
		g_hash_table_insert(methods, g_strndup(line + 2, (size_t)(middle - line - 2)),
		                    token_string_value(middle + 2));
	}
	return methods;
}

/* If the comment above the function starts with `word`, returns the rest of the comment. */
static char *commented(const struct function *function, const char *word)
{
	const char *comment = function->first->comment;
	return comment && g_str_has_prefix(comment, word)
	               ? g_strstrip(g_strdup(comment + strlen(word)))
	               : NULL;
}

/* Returns false if the C function is not a method. */
static bool find_method(GHashTable *methods, const struct function *function,
                        struct source_name *method)
{
	const char *text = g_hash_table_lookup(methods, function->name->text);
	const char *place = text ? g_strrstr(text, " (") : NULL,
	           *line = place ? strrchr(place, ':') : NULL;
	if (line)
		*method =
		        (struct source_name){g_strndup(text, (size_t)(place - text)),
		                             g_strndup(place + 2, (size_t)(line - place - 2)),
		                             (unsigned)g_ascii_strtoull(line + 1, NULL, 10), NULL};
	return line;
}

static unsigned site_of(const struct visit *visit, const struct token *call, const char *type)
{
	g_auto(source_name) method = {0};
	if (find_method(visit->methods, visit->function, &method))
		return gclife_emit_site(visit->unit->emitter, type, method.file, method.line,
		                        method.name);
	return gclife_emit_site(visit->unit->emitter, type, call->marker->file, call->line,
	                        visit->function->name->text);
}

static bool makes_object(const struct token *name)
{
	return g_str_has_prefix(name->text, "NEW_") || g_str_has_prefix(name->text, "BOX_");
}

static bool mentions(const struct token *opening, const char *word)
{
	return tokens_have_word(opening, opening->partner, TEXTS(word));
}

/* Returns a C expression for the name of the object's type at run time. */
static const char *type_expression(const struct visit *visit)
{
	if (mentions(visit->function->parameters, "type"))
		return "type->name";
	g_autofree char *name = commented(visit->function, " allocate ");
	/* Only --global has a function for each concrete type; --erasure knows no arguments. */
	if (name && !mentions(visit->function->body, "classid"))
		name[strcspn(name, "[")] = '\0';
	return gclife_emit_string(visit->unit->emitter, name);
}

static void visit_call(const struct visit *visit, const struct token *name)
{
	struct unit *unit = visit->unit;
	const bool in_maker = makes_object(visit->function->name);
	if (makes_object(name) && !in_maker)
		unit_note_call(unit, name,
		               emit_note(unit->emitter, NOTE_SCOPE, site_of(visit, name, NULL)));
	if (!token_is_any(name, TEXTS("nit_alloc", "nit_raw_alloc")) ||
	    token_is(visit->function->name, "nit_raw_alloc"))
		return;
	const bool is_buffer = token_is(name - 1, ")") && token_is(name[-1].partner + 1, "char");
	if (!in_maker) {
		unit_note_call(
		        unit, name,
		        emit_note(unit->emitter, NOTE_SITE,
		                  site_of(visit, name,
		                          is_buffer                              ? "CString"
		                          : mentions(name + 1, "nitni_instance") ? "FFI reference"
		                                                                 : NULL)));
		return;
	}
	unit_note_call(
	        unit, name,
	        emit_type_note(unit->emitter, is_buffer ? "\"CString\"" : type_expression(visit)));
	unit_note_call(unit, name,
	               emit_note(unit->emitter, NOTE_CLAIM, site_of(visit, name, NULL)));
}

static void instrument(struct unit *unit)
{
	g_autoptr(GHashTable) methods = read_methods(unit->file);
	FOR_EACH_FUNCTION (function, unit) {
		if (token_is(function->name, "gc_finalize"))
			unit_note_entry(unit, function, EMIT_KEEP_SCOPE);
		FOR_EACH_INSIDE (token, function->body)
			if (token_call(token))
				visit_call(&(struct visit){unit, methods, function}, token);
	}
}

static char *parameter_name(const char *name)
{
	return strcmp(name, "self") == 0 ? NULL : g_strdup(name);
}

/* Shortens `module$module::Class$Origin::method` or `module::Class::method` to `Class.method`. */
static char *short_name(const char *full)
{
	g_auto(GStrv) parts = g_strsplit(full, strchr(full, '$') ? "$" : "::", 3);
	if (g_strv_length(parts) < 3)
		return g_strdup(full);
	const char *class = strrchr(parts[1], ':') ? strrchr(parts[1], ':') + 1 : parts[1];
	const char *method = strrchr(parts[2], ':') ? strrchr(parts[2], ':') + 1 : parts[2];
	return strcmp(class, "Sys") == 0 ? g_strdup(method) : g_strjoin(".", class, method, NULL);
}

/* A thunk only converts the arguments and calls the method itself. */
static bool name_method(const struct function *function, struct source_name *source, void *methods)
{
	if (strstr(function->name->text, "VIRTUAL_") || strstr(function->name->text, "THUNK_") ||
	    !find_method(methods, function, source))
		return false;
	g_autofree char *full = source->name;
	source->name = short_name(full);
	source->parameter_name = parameter_name;
	return true;
}

static void add_breakpoints(struct unit *unit)
{
	g_autoptr(GHashTable) methods = read_methods(unit->file);
	breakpoints_add(unit, name_method, methods, false);
}

/* The other files in the folder hold handwritten C, for the foreign function interface. */
static bool generated(const char *path)
{
	return text_matches("(\\.\\d+|\\._nitni|(^|/)(gc_chooser|c_functions_hash))\\.c$", path);
}

/* Appends the last part of `package__module__Name`, and decodes escapes such as `_61d` for `=`. */
static void append_name(GString *name, const char *part)
{
	const char *own = part;
	for (const char *at = part; (at = strstr(at, "__")); at += 2)
		own = at + 2;
	for (const char *at = own; *at; at++) {
		char *end = NULL;
		guint64 code = *at == '_' && g_ascii_isdigit(at[1])
		                       ? g_ascii_strtoull(at + 1, &end, 10)
		                       : 0;
		if (code && *end == 'd') {
			g_string_append_unichar(name, (gunichar)code);
			at = end;
		} else {
			g_string_append_c(name, *at);
		}
	}
}

/* A method's symbol is module___Class___method. */
static char *unmangle(const char *symbol)
{
	g_auto(GStrv) parts = g_strsplit(symbol, "___", 3);
	if (g_strv_length(parts) < 3 || !*parts[0])
		return NULL;
	GString *name = g_string_new(NULL);
	for (int i = 0; i < 3; i++)
		append_name(g_string_append(name, i ? "$" : ""), parts[i]);
	return g_string_free(name, FALSE);
}

static bool prepare(struct launch *launch, G_GNUC_UNUSED GError **error)
{
	launch_stand_in_for_cc(launch);
	launch_use_wrappers(launch, "nitc");
	return true;
}

const struct host host_nit = {
        .command = "nitc",
        .language = "nit",
        .summary = "run the Nit compiler",
        .variable = "NITC",
        .prepare = prepare,
        .generated = generated,
        .instrument = instrument,
        .add_breakpoints = add_breakpoints,
        .unmangle = unmangle,
};
