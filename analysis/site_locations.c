#include "site_locations.h"

void site_locate_stack(struct symbols *symbols, const struct site *site, const struct stack *stack,
                       GArray *locations)
{
	for (size_t i = 0; stack && i < stack->depth; i++)
		symbols_locate(
		        symbols,
		        process_frame_among(site->process, stack->modules, stack->addresses[i]),
		        site->host, locations);
}

GArray *site_locations(struct symbols *symbols, const struct site *site)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	const struct stack *stack = site->stack ? site->stack : site->callers;
	if (!*site->place &&
	    !(stack && stack->depth &&
	      process_frame_among(site->process, stack->modules, *stack->addresses).address ==
	              site->caller.address))
		symbols_locate(symbols, site->caller, site->host, locations);
	site_locate_stack(symbols, site, stack, locations);
	return locations;
}
