/* C that a person wrote. It is read after preprocessing, so no macro or header hides a call. */
#include "allocators.h"
#include "breakpoints.h"
#include "c_types.h"
#include "host.h"

static void trace(struct unit *unit, const struct function *function, const struct token *name,
                  const struct allocator *allocator)
{
	g_autofree char *type = c_type_allocated(function, name, allocator_size(allocator, name));
	allocator_trace(unit, allocator, name,
	                gclife_emit_site(unit->emitter, type, name->marker->file, name->line,
	                                 function->name->text));
}

static void instrument(struct unit *unit)
{
	FOR_EACH_FUNCTION (function, unit)
		FOR_EACH_INSIDE (token, function->body) {
			const struct allocator *allocator = allocator_called(token);
			if (allocator)
				trace(unit, function, token, allocator);
		}
}

const struct host host_c = {
        .command = "cc",
        .language = "c",
        .summary = "run the C compiler",
        .instrument = instrument,
        .add_breakpoints = breakpoints_for_c,
};
