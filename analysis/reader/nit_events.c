/*
 * Reads the two events of Nit's own --trace. Their object_id is an address, and addresses are
 * reused, so the reader gives each birth an id of its own.
 */
#include "events.h"
#include "model/population.h"

/* Returns null if the trace has gclife's own events, which say the same and more. */
static struct process *process_of(struct event_state *state, const struct event *event)
{
	if (!state->nit_objects && state->model->processes->len)
		return NULL;
	struct process *process = model_process(state->model, 0, event->time);
	if (!state->nit_objects) {
		state->nit_objects = g_hash_table_new(NULL, NULL);
		state->nit_classes = g_hash_table_new(g_str_hash, g_str_equal);
		process->foreign = true;
		process->machine = event->machine;
		process->program = "Nit program";
	}
	return process;
}

static void bury(struct event_state *state, struct process *process, uint64_t address)
{
	void *id;
	if (g_hash_table_steal_extended(state->nit_objects, GSIZE_TO_POINTER(address), NULL, &id))
		population_died(process->population, GPOINTER_TO_SIZE(id), 1);
}

static struct site *site_of(struct event_state *state, struct process *process, const char *class)
{
	struct site *site = g_hash_table_lookup(state->nit_classes, class);
	if (!site) {
		site = process_add_site(process, process->sites->len);
		site->type = model_text(state->model, class);
		struct site_description description = blank_description;
		description.place = "(no site)";
		site_describe(site, &description);
		g_hash_table_insert(state->nit_classes,
		                    g_string_chunk_insert(state->model->texts, class), site);
	}
	return site;
}

static void take_instance(struct event_state *state, const struct event *event)
{
	const struct Object_Instance_event *fields = &event->values.Object_Instance;
	struct process *process = process_of(state, event);
	if (!process)
		return;
	bury(state, process, fields->object_id); /* whatever had this address before is dead */
	struct births birth = {.first_id = process->born + 1,
	                       .count = 1,
	                       .time = event->time,
	                       .site = site_of(state, process, fields->object_class),
	                       .thread = process_thread(process, 0),
	                       .tag = process_tag(process, "")};
	g_hash_table_insert(state->nit_objects, GSIZE_TO_POINTER(fields->object_id),
	                    GSIZE_TO_POINTER(birth.first_id));
	population_add(process->population, &birth);
}

static void take_destroy(struct event_state *state, const struct event *event)
{
	struct process *process = process_of(state, event);
	if (process)
		bury(state, process, event->values.Object_Destroy.object_id);
}

const struct event_type nit_events[] = {
        {"Nit_Compiler:Object_Instance", Object_Instance_fields, take_instance},
        {"Nit_Compiler:Object_Destroy", Object_Destroy_fields, take_destroy},
        {0},
};
