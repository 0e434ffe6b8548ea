/* Handwritten C. It is read after preprocessing, so no macro or header hides an allocation. */
#include "host.h"
#include "parse/c_outline.h"
#include "parse/c_types.h"
#include "parse/c_wrappers.h"
#include "rewrite/allocators.h"
#include "rewrite/breakpoints.h"

struct visit {
	struct unit *unit;
	GHashTable *suspects;
	struct outline *outline; /* parsed on first use */
	const struct function *function;
	bool is_wrapper; /* the function returns an allocation to its caller */
};

/* The opening brace of the last record before `place` that the function defines with that name. */
static const struct token *local_definition(const struct function *function,
                                            const struct token *place, const char *type)
{
	g_autofree char *record = g_strchomp(g_strndup(type, strcspn(type, "*[")));
	const char *tag = strchr(record, ' ');
	for (const struct token *token = place; token > function->body; token--) {
		if (!token_is(token, "}"))
			continue;
		const struct token *after = token + 1;
		token = token->partner; /* which passes over blocks that have ended, too */
		if ((token_is_any(token - 1, TEXTS("struct", "union")) ||
		     token_is_any(token - 2, TEXTS("struct", "union"))) &&
		    (tag ? token_is(token - 1, tag + 1) : token_is(after, record)))
			return token;
	}
	return NULL;
}

/* Only a structure or a union has a mark. Pointers to one, and arrays of it, share that mark. */
static const char *type_mark(const struct visit *visit, const struct token *place, const char *type)
{
	struct marks *marks = visit->unit->marks;
	if (!marks || !type)
		return NULL;
	const struct token *local = local_definition(visit->function, place, type);
	if (local)
		return marks_definition(marks, local, local->partner, local->line);
	if (!visit->outline->pool)
		*visit->outline = outline_read(&visit->unit->tokens, visit->unit->functions);
	const struct outline_type *found = outline_type_spelt(visit->outline, type);
	while (found && found->inner)
		found = found->inner;
	return found && found->body ? marks_definition(marks, found->body, found->body->partner, 0)
	                            : NULL;
}

static unsigned site_of(const struct visit *visit, const struct token *name, const char *type,
                        enum extent extent)
{
	struct unit *unit = visit->unit;
	const char *file = name->marker->file;
	/* A #line directive or an #include may put the call in another file than its function. */
	const char *source = !unit->marks || strcmp(file, visit->function->name->marker->file) == 0
	                             ? unit_function_mark(unit, visit->function)
	                             : marks_definition(unit->marks, name, name, 0),
	           *type_source = type_mark(visit, name, type);
	g_autofree char *place =
	        g_strdup_printf("%s:%u%s%s", file, name->line, type_source ? " " : "",
	                        type_source ? type_source : "");
	if (type)
		shapes_note(unit, type, place, type, extent);
	return emit_marked_site(unit->emitter, type, file, name->line, visit->function->name->text,
	                        source, type_source);
}

static bool passes_on(struct visit *visit, const struct token *name)
{
	const bool does = g_hash_table_contains(visit->suspects, visit->function->name->text) &&
	                  c_wrappers_passes_on(visit->function, name);
	visit->is_wrapper |= does;
	return does;
}

static void trace_allocator(struct visit *visit, const struct token *name,
                            const struct allocator *allocator)
{
	const bool is_passed_on = passes_on(visit, name);
	enum extent extent = EXTENT_UNKNOWN;
	g_autofree char *type =
	        is_passed_on ? NULL
	                     : c_type_allocated(visit->function, name,
	                                        allocator_size(allocator, name), &extent);
	allocator_trace(visit->unit, allocator, name, site_of(visit, name, type, extent),
	                is_passed_on);
}

static bool has_token(const struct token *first, const struct token *end,
                      bool (*is_wanted)(const struct token *))
{
	while (first < end && !is_wanted(first))
		first++;
	return first < end;
}

static bool is_sizeof(const struct token *token)
{
	return token_is_any(token, TEXTS("sizeof", "__builtin_offsetof"));
}

static bool is_call(const struct token *token)
{
	return token_is(token + 1, "(") && !is_sizeof(token) &&
	       !g_str_has_prefix(token->text, "__") &&
	       (token->kind == TOKEN_WORD ||
	        (token_is(token, ")") && token_is(token->partner + 1, "*")));
}

/* We do not know which argument of a wrapper is the size, or whether another multiplies it. */
static unsigned site_of_suspect(const struct visit *visit, const struct token *name)
{
	const struct token *arguments = name + 1, *size = NULL;
	unsigned count = 0;
	for (const struct token *first = arguments + 1; first < arguments->partner;
	     first = token_item_end(first) + 1, count++)
		if (!size && has_token(first, token_item_end(first), is_sizeof) &&
		    !has_token(first, token_item_end(first), is_call))
			size = first;
	enum extent extent;
	g_autofree char *type = c_type_allocated(visit->function, name, size, &extent);
	return site_of(visit, name, type,
	               count > 1 && extent == EXTENT_ONE ? EXTENT_UNKNOWN : extent);
}

/*
 * A call within an argument may overwrite the note, so the note is set again after that argument.
 */
static void trace_suspect(struct visit *visit, const struct token *name)
{
	struct unit *unit = visit->unit;
	const char *note = passes_on(visit, name)
	                           ? emit_passing_note(unit->emitter, name->text)
	                           : emit_calling_note(unit->emitter, site_of_suspect(visit, name),
	                                               name->text);
	unit_note_call(unit, name, note);
	for (const struct token *first = name + 2, *end; first < name[1].partner; first = end + 1)
		if (has_token(first, end = token_item_end(first), is_call))
			unit_surround(unit, first, end - 1,
			              emit_after_argument(unit->emitter, note));
}

static void visit_function(struct visit visit)
{
	FOR_EACH_INSIDE (token, visit.function->body) {
		const struct allocator *allocator = allocator_called(token);
		if (allocator)
			trace_allocator(&visit, token, allocator);
		else if (g_hash_table_contains(visit.suspects, token->text) && token_call(token))
			trace_suspect(&visit, token);
	}
	if (visit.is_wrapper)
		unit_open_body(visit.unit, visit.function,
		               emit_wrapper_entry(visit.unit->emitter, visit.function->name->text));
}

/*
 * libgc's allocators call each other, and a note set there would go to the program's next object.
 */
static bool is_part_of_libgc(const struct unit *unit)
{
	for (const struct token *token = tokens_first(&unit->tokens); token->kind; token++)
		if (token_is(token, "GC_arrays"))
			return true;
	return false;
}

static void instrument(struct unit *unit)
{
	if (is_part_of_libgc(unit))
		return;
	g_autoptr(GHashTable) suspects = c_wrappers_suspected(&unit->tokens);
	struct outline outline = {0};
	FOR_EACH_FUNCTION (function, unit)
		visit_function((struct visit){unit, suspects, &outline, function, false});
	if (outline.pool)
		outline_clear(&outline);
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

static void add_breakpoints(struct unit *unit)
{
	breakpoints_add(unit, name_c_function, NULL, true);
}

const struct host host_c = {
        .command = "cc",
        .language = "c",
        .summary = "run the C compiler",
        .variable = "CC",
        .dialect = {"C", "c", "cpp-output", "i", false},
        .instrument = instrument,
        .add_breakpoints = add_breakpoints,
        .shape_rules = {shapes_is_outside_system, NULL},
};
