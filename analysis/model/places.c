#include "places.h"

#include "format/wire.h"

void places_add(struct process *process, uint32_t id, const struct location *place)
{
	struct model *model = process->model;
	if (!model->places)
		model->places = g_array_new(FALSE, FALSE, sizeof *place);
	g_array_append_vals(model->places, place, 1);
	id_map_set(&process->places_by_id, id, model->places->len);
	model->tracking_bytes += sizeof *place;
}

/* The model's numbers start at 1, and 0 stands for a place that the trace has lost. */
void places_adopt(const struct process *process, uint64_t *addresses, size_t depth)
{
	const uint64_t estimate =
	        depth && wire_frame_is_place(addresses[0]) ? addresses[0] & WIRE_FRAME_ESTIMATE : 0;
	bool has_site = !estimate;
	for (size_t i = 0; i < depth && wire_frame_is_place(addresses[i]); i++) {
		const uint64_t number = id_map_get(&process->places_by_id, (uint32_t)addresses[i]);
		addresses[i] = WIRE_FRAME_PLACE | (has_site ? 0 : estimate) | number;
		has_site =
		        has_site ||
		        (number &&
		         g_array_index(process->model->places, struct location, number - 1).role ==
		                 ROLE_OWN);
	}
	if (estimate)
		model_say(
		        process->model->notes,
		        "A site that begins with '%.*s' was only sampled. Its objects are counted "
		        "exactly, but some of them were made by other lines.",
		        (int)strlen(PLACES_ESTIMATE) - 1, PLACES_ESTIMATE);
}

bool places_locate(const struct model *model, struct frame frame, struct location *place)
{
	if (frame.module || !wire_frame_is_place(frame.address))
		return false;
	const uint32_t number = (uint32_t)frame.address;
	*place = number && model->places && number <= model->places->len
	                 ? g_array_index(model->places, struct location, number - 1)
	                 : (struct location){"(place lost)", .module = "", .role = ROLE_OWN,
	                                     .is_interpreted = true};
	place->is_estimate = frame.address & WIRE_FRAME_ESTIMATE;
	return true;
}

bool site_has_places(const struct site *site)
{
	const uint32_t node = site_stack_or_callers(site).node;
	return node && wire_frame_is_place(stack_tree_frame(&site->process->stacks, node)->address);
}

const char *places_label(const struct site *site)
{
	struct model *model = site->process->model;
	const struct stack_tree *stacks = &site->process->stacks;
	struct location best = {.role = ROLE_WRAPPER}, place;
	FOR_EACH_NODE (node, stacks, site_stack_or_callers(site))
		if (places_locate(model,
		                  (struct frame){NULL, stack_tree_frame(stacks, node)->address},
		                  &place) &&
		    place.role < best.role)
			best = place;
	g_autofree char *label =
	        best.file && best.line
	                ? g_strdup_printf("%s:%d", best.file, best.line)
	                : g_strdup(best.file && !*best.function ? best.file : best.function);
	return model_text(model, label);
}
