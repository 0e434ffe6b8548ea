#include "site_locations.h"

GArray *site_frames(const struct site *site)
{
	GArray *frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
	const struct stack *stack = site->stack ? site->stack : site->callers;
	for (size_t i = 0; stack && i < stack->depth; i++) {
		const struct frame frame =
		        process_frame_among(site->process, stack->modules, stack->addresses[i]);
		g_array_append_val(frames, frame);
	}
	if (!*site->place && !(frames->len && g_array_index(frames, struct frame, 0).address ==
	                                              site->caller.address))
		g_array_prepend_val(frames, site->caller);
	return frames;
}

GArray *site_locations(struct symbols *symbols, const struct site *site)
{
	GArray *locations = g_array_new(FALSE, FALSE, sizeof(struct location));
	g_autoptr(GArray) frames = site_frames(site);
	FOR_EACH_ITEM (const struct frame, frame, frames)
		symbols_locate_call(symbols, *frame, frame_called(frames, frame), site->host,
		                    locations);
	return locations;
}
