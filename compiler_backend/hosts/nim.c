/*
 * Nim with --mm:boehm. Its code allocates through the system module, zero or more times a call.
 *
 * So each call to one of the procedures below names the site, unless it is made by one of them: the
 * outermost wins. Nothing is undone after the call, which leaves nothing for an exception to skip.
 * The type is taken at the entry of newObj, through which every traced reference and seq passes.
 */
#include "nim.h"

#include "allocators.h"
#include "breakpoints.h"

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

struct visit {
	struct unit *unit;
	GHashTable *allocating;
	const char *directory; /* with a slash at its end */
	char *base, *name;     /* of the function */
	bool is_inner;         /* it is one of `allocating`, and the system module's */
};

static unsigned site_at(const struct visit *visit, const struct marker *line)
{
	const char *file = line->file;
	if (g_str_has_prefix(file, visit->directory))
		file += strlen(visit->directory);
	return gclife_emit_site(visit->unit->emitter, NULL, file, line->line, visit->name);
}

static void visit_call(const struct visit *visit, const struct token *name,
                       const struct marker *line)
{
	struct unit *unit = visit->unit;
	g_autofree char *callee = nim_base_name(name->text);
	/* Strings alone are allocated without newObj. */
	if (visit->is_inner && g_strv_contains(TEXTS("GC_malloc_atomic", "allocAtomic"), callee) &&
	    !g_strv_contains(TEXTS("newObj", "allocAtomic"), visit->base))
		unit_note_call(unit, name, emit_type_note(unit->emitter, "\"string\""));
	const struct allocator *allocator = allocator_called(name);
	if (allocator && visit->is_inner)
		unit_note_call(unit, name, emit_claim_note(unit->emitter, site_at(visit, line)));
	else if (allocator)
		allocator_trace(unit, allocator, name, site_at(visit, line));
	else if (!visit->is_inner && g_hash_table_contains(visit->allocating, callee))
		unit_note_call(unit, name, emit_scope_note(unit->emitter, site_at(visit, line)));
}

/* A reference's or a seq's `NTI….size = sizeof(T*)` comes a few statements before its name. */
static void note_shape(struct unit *unit, const struct token *information, const char *name)
{
	for (const struct token *at = information; at->kind && !token_is(at, "{"); at--) {
		if (at->text != information->text || !token_is(at + 2, "size"))
			continue;
		if (token_is(at + 4, "sizeof") && at[5].partner == at + 8 && token_is(at + 7, "*"))
			shapes_note(unit, name, "", at[6].text, EXTENT_ONE);
		return;
	}
}

/* `NTI….name = "…"`. Only the tracer reads these under --mm:boehm. */
static void tidy_type_name(struct unit *unit, const struct token *token)
{
	if (!g_str_has_prefix(token->text, "NTI") || !token_is(token + 1, ".") ||
	    !token_is(token + 2, "name") || !token_is(token + 3, "=") ||
	    token[4].kind != TOKEN_STRING)
		return;
	g_autoptr(GString) name = g_string_new(NULL);
	const struct token *piece = token + 4;
	for (; piece->kind == TOKEN_STRING; piece++) { /* a long one is cut into several */
		g_autofree char *value = token_string_value(piece->text);
		g_string_append(name, value);
	}
	g_autofree char *tidy = nim_type_name(name->str);
	note_shape(unit, token, tidy);
	while (strcmp(tidy, name->str) != 0 && --piece >= token + 4)
		unit_replace(unit, piece,
		             piece == token + 4 ? gclife_emit_string(unit->emitter, tidy) : "");
}

static void visit_function(struct visit *visit, const struct function *function)
{
	g_autofree char *base = nim_base_name(function->name->text);
	g_autofree char *name = nim_unmangle(function->name->text);
	visit->base = base;
	visit->name = name ? name : base;
	visit->is_inner = g_hash_table_contains(visit->allocating, base) &&
	                  nim_is_system_file(function->name->marker->file);
	if (token_is(function->name, "newObj") && unit_first_parameter(function)) {
		g_autofree char *type = g_strconcat(unit_first_parameter(function), "->name", NULL);
		unit_note_entry(visit->unit, function, emit_type_note(visit->unit->emitter, type));
	}
	if (strcmp(base, "boehmgc_finalizer") == 0)
		unit_note_entry(visit->unit, function, EMIT_KEEP_SCOPE);
	struct nim_lines lines;
	nim_lines_begin(&lines, function);
	FOR_EACH_INSIDE (token, function->body) {
		const struct marker *line = nim_lines_advance(&lines, token);
		if (unit_call(token))
			visit_call(visit, token, line);
		tidy_type_name(visit->unit, token);
	}
	nim_lines_clear(&lines);
}

static void instrument(struct unit *unit)
{
	g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
	for (const char *const *name = allocating; *name; name++)
		g_hash_table_add(names, (void *)*name);
	g_autofree char *here = realpath(".", NULL);
	g_autofree char *directory = g_strconcat(here ? here : "", "/", NULL);
	struct visit visit = {.unit = unit, .allocating = names, .directory = directory};
	FOR_EACH_FUNCTION (function, unit)
		visit_function(&visit, function);
}

/* Nim adds a closure's environment, an open array's length and the place for a large result. */
static char *parameter_name(const char *name)
{
	if (g_strv_contains(TEXTS("ClE_0", "Result"), name) || g_str_has_suffix(name, "Len_0"))
		return NULL;
	const char *suffix = g_strrstr(name, "_p"); /* Nim 2 numbers them */
	return suffix && g_ascii_isdigit(suffix[2]) ? g_strndup(name, (size_t)(suffix - name))
	                                            : g_strdup(name);
}

/* What Nim writes for its own purposes has no line, or is the system module's. */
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
	breakpoints_add(unit, name_procedure, NULL);
}

static bool is_own_variable(const struct token *name)
{
	g_autofree char *own = nim_unmangle(name->text);
	return own && !g_str_has_prefix(name->text, "TM__");
}

/* Nim adds the parent of an object, the branches of a case, and the elements of a seq. */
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
