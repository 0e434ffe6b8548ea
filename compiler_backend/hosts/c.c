/* C that a person wrote. It is read after preprocessing, so no macro or header hides a call. */
#include "allocators.h"
#include "breakpoints.h"
#include "c_types.h"
#include "host.h"

static void trace(struct unit *unit, const struct function *function, const struct token *name,
                  const struct allocator *allocator)
{
	enum extent extent;
	g_autofree char *type =
	        c_type_allocated(function, name, allocator_size(allocator, name), &extent);
	g_autofree char *place = g_strdup_printf("%s:%u", name->marker->file, name->line);
	if (type)
		shapes_note(unit, type, place, type, extent);
	allocator_trace(unit, allocator, name,
	                gclife_emit_site(unit->emitter, type, name->marker->file, name->line,
	                                 function->name->text));
}

/* Its allocators call each other, and a note from there would go to the program's next object. */
static bool is_part_of_libgc(const struct unit *unit)
{
	for (const struct token *token = unit_first_token(unit); token->kind; token++)
		if (token_is(token, "GC_arrays"))
			return true;
	return false;
}

static void instrument(struct unit *unit)
{
	if (is_part_of_libgc(unit))
		return;
	FOR_EACH_FUNCTION (function, unit)
		FOR_EACH_INSIDE (token, function->body) {
			const struct allocator *allocator = allocator_called(token);
			if (allocator)
				trace(unit, function, token, allocator);
		}
}

static bool is_own_variable(const struct token *name)
{
	return !name->marker->is_system;
}

const struct host host_c = {
        .command = "cc",
        .language = "c",
        .summary = "run the C compiler",
        .instrument = instrument,
        .add_breakpoints = breakpoints_for_c,
        .shape_rules = {is_own_variable, NULL},
};
