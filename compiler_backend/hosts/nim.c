/*
 * Nim with --mm:boehm. Nim code allocates through the system module, and one call into that module
 * may make any number of objects.
 *
 * So the site is a scope (see gclife.h), which the user's code sets before each call that may
 * allocate. A call to one of the procedures listed below also sets the inner site, unless the
 * caller is itself on the list. When the standard library calls back into the user's code, it
 * restores the scope afterwards. An exception may skip that, but it ends in the user's code, which
 * sets the scope again.
 *
 * The type is noted at the entry of newObj, which allocates every traced reference and seq.
 */
#include "nim.h"

#include "rewrite/allocators.h"
#include "rewrite/breakpoints.h"
#include "source_mark.h"

/* clang-format off */
static const char *const allocating[] = {
	/* objects and seqs */
	"newObj", "new", "newSeq", "newSeqOfCap", "newSeqUninit", "newSeqUninitialized", "nimNewSeqOfCap",
	"incrSeq", "incrSeqV2", "incrSeqV3", "setLengthSeq", "setLengthSeqV2", "setLengthSeqUninit", "growObj",
	"genericAssign", "genericAssignAux", "genericShallowAssign", "genericSeqAssign",
	"genericDeepCopy", "genericDeepCopyAux", "genericSeqDeepCopy",
	/* strings */
	"rawNewString", "rawNewStringNoInit", "mnewString", "newStringUninit", "copyString", "copyStringRC1",
	"copyDeepString", "copyStr", "copyStrLast", "resizeString", "addChar", "setLengthStr", "cstrToNimstr",
	"toNimStr", "substr", "nimBoolToStr", "nimCharToStr", "nimIntToStr", "nimInt64ToStr", "nimFloatToStr",
	"addInt", "addIntImpl", "addChars", "addFloat", "addFloatRoundtrip", "addFloatSprintf", "addCstringN",
	"addQuoted", "addEscapedChar", "collectionToString", "reprEnum",
	/* either: add, insert, &, @, $, [] and []= */
	"add", "insert", "amp_", "at_", "dollar_", "X5BX5D_", "X5BX5Deq_",
	/* untyped memory */
	"allocAtomic", "allocImpl", "alloc0Impl", "allocSharedImpl", "allocShared0Impl", "reallocImpl",
	"realloc0Impl", "reallocSharedImpl", "reallocShared0Impl", "create", "createU", "createShared",
	"createSharedU", "resize", "resizeShared",
	NULL,
};
/* clang-format on */

enum callee {
	CALLEE_UNKNOWN, /* it is defined elsewhere, or is a variable */
	CALLEE_LEAF,    /* it calls nothing that allocates */
	CALLEE_OWN,
	CALLEE_LIBRARY,
};

struct visit {
	struct unit *unit;
	GHashTable *allocating;
	const char *directory; /* with a slash at its end */
	char *base, *name;     /* of the function that is being visited */
	GHashTable *defined;   /* the functions of this file, by name, as enum callee */
	bool is_inner;         /* the function is in `allocating` and in the system module */
};

static unsigned site_at(const struct visit *visit, const struct marker *line)
{
	const char *file = line->file;
	if (g_str_has_prefix(file, visit->directory))
		file += strlen(visit->directory);
	return gclife_emit_site(visit->unit->emitter, NULL, file, line->line, visit->name);
}

/* Whether the call goes through a closure's field or a parameter, rather than to a function. */
static bool is_indirect(const struct token *name, const struct function *function)
{
	if (token_is_any(name - 1, TEXTS(".", "->")))
		return true;
	if (token_is(name + 2, "*") &&
	    token_is(name[1].partner + 1, "(")) /* `void (*inner)(void);` */
		return false;
	FOR_EACH_INSIDE (parameter, function->parameters)
		if (parameter->text == name->text)
			return true;
	return false;
}

static bool is_procedure(const char *name)
{
	g_autofree char *unmangled = nim_unmangle(name);
	return unmangled;
}

/* An instance of a generic procedure is named after the module that first used it. */
static bool is_named_as_library(const char *name)
{
	return strstr(name, "__system_") || strstr(name, "__pureZ") || strstr(name, "__stdZ");
}

static void visit_allocating(const struct visit *visit, const struct token *name,
                             const struct marker *line, bool is_own)
{
	struct gclife_emitter *emitter = visit->unit->emitter;
	const unsigned site = site_at(visit, line);
	if (is_own)
		unit_note_call(visit->unit, name, emit_note(emitter, NOTE_SCOPE, site));
	unit_note_call(visit->unit, name, emit_note(emitter, NOTE_INNER_SCOPE, site));
}

static void visit_call(const struct visit *visit, const struct token *name,
                       const struct nim_place *place)
{
	struct unit *unit = visit->unit;
	g_autofree char *callee = nim_base_name(name->text);
	/* Only strings are allocated without newObj. */
	if (visit->is_inner && g_strv_contains(TEXTS("GC_malloc_atomic", "allocAtomic"), callee) &&
	    !g_strv_contains(TEXTS("newObj", "allocAtomic"), visit->base))
		unit_note_call(unit, name, emit_type_note(unit->emitter, "\"string\""));
	const struct allocator *allocator = allocator_called(name);
	const enum callee kind = GPOINTER_TO_UINT(g_hash_table_lookup(visit->defined, name->text));
	if (allocator && visit->is_inner)
		unit_note_call(unit, name,
		               emit_note(unit->emitter, NOTE_CLAIM, site_at(visit, place->line)));
	else if (allocator)
		allocator_trace(unit, allocator, name, site_at(visit, place->line), false);
	else if (!visit->is_inner && g_hash_table_contains(visit->allocating, callee) &&
	         kind != CALLEE_OWN)
		visit_allocating(visit, name, place->own ? place->own : place->line, place->own);
	else if (kind == CALLEE_LEAF || !is_procedure(name->text))
		return;
	else if (place->own && kind != CALLEE_OWN)
		unit_note_call(unit, name,
		               emit_note(unit->emitter, NOTE_SCOPE, site_at(visit, place->own)));
	else if (!place->own && kind != CALLEE_LIBRARY && !is_named_as_library(name->text))
		unit_surround(unit, name, name[1].partner, EMIT_KEEPING_SITE);
}

/* Nim writes `x.ClP_0(...)` or `((Type)(x.ClP_0))(...)` for a closure, as one statement. */
static void visit_indirect_call(const struct visit *visit, const struct token *name,
                                const struct nim_place *place)
{
	const struct token *first = name, *last = name;
	while (first[-1].kind && !token_is_any(first - 1, TEXTS(";", "{", "}", "=", ":", "return")))
		first = first[-1].partner && first[-1].partner < first ? first[-1].partner
		                                                       : first - 1;
	while (last[1].kind && !token_is_any(last + 1, TEXTS(";", "{", "}")))
		last = last[1].partner && last[1].partner > last ? last[1].partner : last + 1;
	for (const struct token *token = first; token <= last; token++)
		if (token->partner && (token->partner < first || token->partner > last))
			return;
	if (!token_is(last + 1, ";") ||
	    token_is_any(first, TEXTS("if", "else", "while", "switch", "goto", "case")) ||
	    token_is(first - 1, ":"))
		return;
	if (place->own)
		unit_wrap(visit->unit, first, last,
		          emit_call_opening(visit->unit->emitter,
		                            emit_note(visit->unit->emitter, NOTE_SCOPE,
		                                      site_at(visit, place->own))));
	else
		unit_surround(visit->unit, first, last, EMIT_KEEPING_SITE);
}

/* Finds the C type in `NTI….size = sizeof(T*)`, which precedes the name of a reference or seq. */
static void note_shape(struct unit *unit, const struct token *information, const char *name,
                       const char *mark)
{
	for (const struct token *at = information; at->kind && !token_is(at, "{"); at--) {
		if (at->text != information->text || !token_is(at + 2, "size"))
			continue;
		if (token_is(at + 4, "sizeof") && at[5].partner == at + 8 && token_is(at + 7, "*"))
			shapes_note(unit, name, mark ? mark : "", at[6].text, EXTENT_ONE);
		return;
	}
}

/* Rewrites the name in `NTI….name = "…"`. Under --mm:boehm, only gclife reads those names. */
static void tidy_type_name(struct unit *unit, const struct token *token)
{
	if (!g_str_has_prefix(token->text, "NTI") || !token_is(token + 1, ".") ||
	    !token_is(token + 2, "name") || !token_is(token + 3, "=") ||
	    token[4].kind != TOKEN_STRING)
		return;
	g_autoptr(GString) name = g_string_new(NULL);
	const struct token *piece = token + 4;
	for (; piece->kind == TOKEN_STRING; piece++) { /* Nim splits a long literal */
		g_autofree char *value = token_string_value(piece->text);
		g_string_append(name, value);
	}
	g_autofree char *tidy = nim_type_name(name->str);
	g_autofree char *mark = nim_type_mark(name->str, token->text, unit->file),
	                *marked = g_strjoin(SOURCE_MARK_SEPARATOR, tidy, mark, NULL);
	note_shape(unit, token, tidy, mark);
	while (strcmp(marked, name->str) != 0 && --piece >= token + 4)
		unit_replace(unit, piece,
		             piece == token + 4 ? gclife_emit_string(unit->emitter, marked) : "");
}

static bool has_own_line(const struct function *function)
{
	const struct marker *marker = function->body->marker;
	FOR_EACH_INSIDE (token, function->body)
		if (token->marker != marker && !nim_is_library_file((marker = token->marker)->file))
			return true;
	return false;
}

static void visit_function(struct visit *visit, const struct function *function)
{
	g_autofree char *base = nim_base_name(function->name->text);
	g_autofree char *name = nim_unmangle(function->name->text);
	visit->base = base;
	visit->name = name ? name : base;
	visit->is_inner = g_hash_table_contains(visit->allocating, base) &&
	                  nim_is_system_file(function->name->marker->file);
	if (token_is(function->name, "newObj") && function_first_parameter(function)) {
		g_autofree char *type =
		        g_strconcat(function_first_parameter(function), "->name", NULL);
		unit_note_entry(visit->unit, function, emit_type_note(visit->unit->emitter, type));
	}
	if (strcmp(base, "boehmgc_finalizer") == 0)
		unit_note_entry(visit->unit, function, EMIT_KEEP_SCOPE);
	struct nim_lines lines;
	nim_lines_begin(&lines, function);
	if (!lines.place.own && g_str_has_suffix(function->name->text, "Init000") &&
	    !has_own_line(function))
		unit_note_entry(visit->unit, function, EMIT_NO_SCOPE);
	FOR_EACH_INSIDE (token, function->body) {
		const struct nim_place *place = nim_lines_advance(&lines, token);
		if (token->kind == TOKEN_WORD && token_is(token + 1, "(") &&
		    is_indirect(token, function))
			visit_indirect_call(visit, token, place);
		else if (token_call(token))
			visit_call(visit, token, place);
		tidy_type_name(visit->unit, token);
	}
	nim_lines_clear(&lines);
}

/* A callee that is defined later in the file is still unknown here, so its caller is no leaf. */
static enum callee kind_of(const struct visit *visit, const struct function *function)
{
	bool is_leaf = true;
	FOR_EACH_INSIDE (token, function->body) {
		if (!is_leaf || token->kind != TOKEN_WORD || !token_is(token + 1, "("))
			continue;
		const enum callee kind =
		        GPOINTER_TO_UINT(g_hash_table_lookup(visit->defined, token->text));
		is_leaf = kind == CALLEE_LEAF ||
		          (!kind && !is_procedure(token->text) && !is_indirect(token, function) &&
		           !g_hash_table_contains(visit->allocating, token->text) &&
		           !allocator_called(token));
	}
	return is_leaf                                             ? CALLEE_LEAF
	       : nim_is_library_file(function->name->marker->file) ? CALLEE_LIBRARY
	                                                           : CALLEE_OWN;
}

static void instrument(struct unit *unit)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	for (const char *const *name = allocating; *name; name++)
		g_hash_table_add(names, (void *)*name);
	g_autofree char *here = realpath(".", NULL);
	g_autofree char *directory = g_strconcat(here ? here : "", "/", NULL);
	g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
	struct visit visit = {
	        .unit = unit, .allocating = names, .directory = directory, .defined = defined};
	FOR_EACH_FUNCTION (function, unit)
		g_hash_table_insert(defined, (void *)function->name->text,
		                    GUINT_TO_POINTER(kind_of(&visit, function)));
	FOR_EACH_FUNCTION (function, unit)
		visit_function(&visit, function);
}

/* Nim adds parameters for a closure's environment, an open array's length and a large result. */
static char *parameter_name(const char *name)
{
	if (g_strv_contains(TEXTS("ClE_0", "Result"), name) || g_str_has_suffix(name, "Len_0"))
		return NULL;
	const char *suffix = g_strrstr(name, "_p"); /* Nim 2 numbers them */
	return suffix && g_ascii_isdigit(suffix[2]) ? g_strndup(name, (size_t)(suffix - name))
	                                            : g_strdup(name);
}

/* Nim's own helper functions have no #line, or belong to the system module. They are skipped. */
static bool name_procedure(const struct function *function, struct source_name *source,
                           G_GNUC_UNUSED void *unused)
{
	const struct marker *marker = function->name->marker;
	if (function->first[-1].marker == marker || nim_is_system_file(marker->file))
		return false;
	char *name = nim_unmangle(function->name->text);
	*source = (struct source_name){name ? name : g_strdup(function->name->text),
	                               g_strdup(marker->file), marker->line, parameter_name};
	return true;
}

static void add_breakpoints(struct unit *unit)
{
	breakpoints_add(unit, name_procedure, NULL, false);
}

static bool is_own_variable(const struct token *name)
{
	g_autofree char *own = nim_unmangle(name->text);
	return own && !g_str_has_prefix(name->text, "TM__");
}

/* Nim adds fields for an object's parent, the branches of a case, and the elements of a seq. */
static const char *field_name(const char *record, const char *field)
{
	const bool is_elements =
	        g_str_has_prefix(record, "struct tySequence_") && strcmp(field, "data") == 0;
	return is_elements || strcmp(field, "Sup") == 0 || *field == '_' ? "" : field;
}

static bool generated(const char *path)
{
	return g_str_has_suffix(path, ".nim.c");
}

const struct host host_nim = {
        .command = "nim",
        .language = "nim",
        .summary = "run the Nim compiler",
        .variable = "NIM",
        .prepare = nim_prepare,
        .generated = generated,
        .instrument = instrument,
        .add_breakpoints = add_breakpoints,
        .unmangle = nim_unmangle,
        .shape_rules = {is_own_variable, field_name},
};
