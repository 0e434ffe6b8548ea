#include "events.h"

#include "symbols/symbols.h"

static const struct event_type *find(const struct event_type *types, const char *name)
{
	while (types->name && g_strcmp0(types->name, name) != 0)
		types++;
	return types->name ? types : NULL;
}

const struct event_type *event_type_named(const struct reader_extension *const *extensions,
                                          const char *name)
{
	const struct event_type *own[] = {process_events, object_events,   collector_events,
	                                  found_events,   overhead_events, memory_events,
	                                  nit_events},
	                        *type = NULL;
	for (size_t i = 0; i < G_N_ELEMENTS(own) && !type; i++)
		type = find(own[i], name);
	for (; *extensions && !type; extensions++)
		type = find((*extensions)->types, name);
	return type;
}

void event_state_clear(struct event_state *state)
{
	g_clear_pointer(&state->nit_objects, g_hash_table_unref);
	g_clear_pointer(&state->nit_classes, g_hash_table_unref);
	g_clear_pointer(&state->symbols, symbols_free);
	g_clear_error(&state->refusal);
}
