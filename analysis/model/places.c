#include "places.h"

#include "format/wire.h"

void places_add(struct process *process, uint32_t id, const struct location *place)
{
	struct model *model = process->model;
	if (!model->places)
		model->places = g_array_new(FALSE, FALSE, sizeof *place);
	if (!process->places_by_id)
		process->places_by_id = g_hash_table_new(NULL, NULL);
	g_array_append_vals(model->places, place, 1);
	g_hash_table_insert(process->places_by_id, GUINT_TO_POINTER(id),
	                    GUINT_TO_POINTER(model->places->len));
	model->tracking_bytes += sizeof *place;
}

/* The model's numbers start at 1, and 0 stands for a place that the trace has lost. */
void places_adopt(const struct process *process, struct stack *stack)
{
	const uint64_t estimate = stack->depth && wire_frame_is_place(stack->addresses[0])
	                                  ? stack->addresses[0] & WIRE_FRAME_ESTIMATE
	                                  : 0;
	bool has_site = false;
	for (size_t i = 0; i < stack->depth && wire_frame_is_place(stack->addresses[i]); i++) {
		const void *id = GUINT_TO_POINTER((uint32_t)stack->addresses[i]);
		const unsigned number = GPOINTER_TO_UINT(
		        process->places_by_id ? g_hash_table_lookup(process->places_by_id, id)
		                              : NULL);
		stack->addresses[i] = WIRE_FRAME_PLACE | (has_site ? 0 : estimate) | number;
		has_site |=
		        number &&
		        g_array_index(process->model->places, struct location, number - 1).role ==
		                ROLE_OWN;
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

const struct stack *places_of_site(const struct site *site)
{
	const struct stack *stack = site->stack ? site->stack : site->callers;
	return stack && stack->depth && wire_frame_is_place(stack->addresses[0]) ? stack : NULL;
}

const char *places_label(const struct site *site)
{
	struct model *model = site->process->model;
	const struct stack *stack = places_of_site(site);
	struct location best = {.role = ROLE_WRAPPER}, place;
	for (size_t i = 0; i < stack->depth; i++)
		if (places_locate(model, (struct frame){NULL, stack->addresses[i]}, &place) &&
		    place.role < best.role)
			best = place;
	g_autofree char *label =
	        best.file && best.line
	                ? g_strdup_printf("%s:%d", best.file, best.line)
	                : g_strdup(best.file && !*best.function ? best.file : best.function);
	return model_text(model, label);
}
