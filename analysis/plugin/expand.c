/*
 * The component filter.gclife.expand. The reader unpacks the records, and the observers here turn
 * them into plain events.
 */
#include "backlog.h"
#include "calls/functions.h"
#include "components.h"
#include "export/export.h"
#include "format/wire.h"
#include "hosts/unmangle.h"
#include "input.h"
#include "model/places.h"
#include "model/population.h"
#include "text/text.h"

struct expander {
	struct input input;
	struct backlog backlog;
	struct plain plain;
	GQueue out;
	GHashTable *collected_at; /* for each process, the time of its latest collection */
	uint64_t now;             /* the time of the message that is being read */
	const char *name;         /* the name of that message's event, or empty */
	bool has_read_all, has_ended;
};

static bool is_in(const struct expander *expander, const char *event)
{
	return strcmp(expander->name, event) == 0;
}

/* Returns the time when the event that is being read really happened. */
static uint64_t happened(const struct expander *expander)
{
	return expander->input.messages.at ? expander->input.messages.at : expander->now;
}

/* Records */

/*
 * Records share clock readings, so a record's time may be earlier than its site's event or the
 * latest collection. In a trace of plain events only the time gives the order, so the record is
 * moved to after both.
 */
static void add_objects(struct expander *expander, struct pending record)
{
	if (!is_in(expander, "gclife:packed"))
		return;
	const uint64_t collected_at =
	        GPOINTER_TO_SIZE(g_hash_table_lookup(expander->collected_at, record.site->process));
	record.time = MAX(record.time, MAX(collected_at, record.site->seen_at) + 1);
	record.time = MIN(record.time, happened(expander));
	backlog_add(&expander->backlog, record);
}

static void born(void *expander, const struct births *births, G_GNUC_UNUSED double weight)
{
	for (uint64_t done = 0; done < births->count; done += 64)
		add_objects(expander,
		            (struct pending){.time = births->time,
		                             .event = PLAIN_INSTANCE,
		                             .thread = births->thread->id,
		                             .site = births->site,
		                             .tag = births->tag,
		                             .first_id = births->first_id + done,
		                             .members = UINT64_MAX >>
		                                        (64 - MIN(births->count - done, 64)),
		                             .size = births->size});
}

static void met(void *expander, const struct fate *fate)
{
	if (fate->outcome != FATE_ALIVE)
		add_objects(expander,
		            (struct pending){.time = MAX(fate->time, fate->birth),
		                             .event = fate->outcome == FATE_RESIZED ? PLAIN_RESIZE
		                                                                    : PLAIN_DESTROY,
		                             .cause = fate->outcome == FATE_FREED ? WIRE_CAUSE_FREED
		                                                                  : WIRE_CAUSE_DIED,
		                             .site = fate->site,
		                             .first_id = fate->first_id,
		                             .members = fate->members,
		                             .size = fate->size});
}

/*
 * Each call gets the events that Trace Compass knows. A packed call also gets gclife's plain
 * events.
 */
static void add_call(void *data, const struct call_step *step)
{
	struct expander *expander = data;
	const struct process *process = step->thread->process;
	if (process->profiled)
		return;
	struct call_step *copy = g_memdup2(step, sizeof *step);
	copy->values = process->calls->source == FROM_PACKED ? g_strdup(step->values) : NULL;
	backlog_add(&expander->backlog,
	            (struct pending){.time = MIN(MAX(step_time(step), step->function->seen_at + 1),
	                                         happened(expander)),
	                             .event = step->kind == STEP_ENTERED ? PLAIN_ENTRY : PLAIN_EXIT,
	                             .call = copy});
}

/* Messages in */

static struct process *process_of(const struct expander *expander, const bt_event *event)
{
	const bt_field *payload = bt_event_borrow_payload_field_const(event);
	const bt_field *field =
	        payload ? bt_field_structure_borrow_member_field_by_name_const(payload, "process")
	                : NULL;
	if (!field || bt_field_get_class_type(field) != BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER)
		return NULL;
	const uint64_t identity = bt_field_integer_unsigned_get_value(field);
	return g_hash_table_lookup(expander->input.model->processes_by_identity,
	                           GSIZE_TO_POINTER(identity));
}

/*
 * Returns whether the filter drops this event. It drops packed events, and also the plain events of
 * a process that wrote both kinds, which would otherwise have each object twice.
 */
static bool is_replaced(struct expander *expander, const bt_event *event)
{
	struct process *process = process_of(expander, event);
	if (process && is_in(expander, "gclife:collection"))
		g_hash_table_insert(expander->collected_at, process,
		                    GSIZE_TO_POINTER(happened(expander)));
	if (process &&
	    (is_in(expander, "gclife:call_entry") || is_in(expander, "gclife:call_exit")))
		return process->calls && process->calls->source == FROM_PACKED;
	return process && (is_in(expander, "gclife:packed") || is_in(expander, "gclife:calls") ||
	                   (process->packed && g_str_has_prefix(expander->name, "gclife:object_")));
}

static void take(void *data, const bt_message *message)
{
	struct expander *expander = data;
	const bt_event *event = bt_message_get_type(message) == BT_MESSAGE_TYPE_EVENT
	                                ? bt_message_event_borrow_event_const(message)
	                                : NULL;
	const char *name =
	        event ? bt_event_class_get_name(bt_event_borrow_class_const(event)) : NULL;
	expander->now = MAX(expander->now, message_time(message));
	expander->name = name ? name : "";
	messages_take(&expander->input.messages, message);
	if (event && is_replaced(expander, event))
		bt_message_put_ref(message);
	else
		backlog_add(&expander->backlog,
		            (struct pending){.time = happened(expander),
		                             .message = message,
		                             .owner = expander->input.messages.at
		                                              ? process_of(expander, event)
		                                              : NULL});
	expander->name = "";
}

/* Messages out */

/* Returns the same label as the runtime writes in the field `site` of plain events. */
static const char *label_of(struct site *site)
{
	if (*site->description->place || site->observed)
		return *site->description->place ? site->description->place : site->observed;
	if (site_has_places(site))
		return site->observed = (void *)places_label(site);
	const struct stack_tree *stacks = &site->process->stacks;
	struct frame frame = site->description->caller;
	FOR_EACH_NODE (node, stacks, site->description->callers)
		frame = stack_tree_frame(stacks, node)->frame;
	const struct module *module = frame.module;
	g_autofree char *label = g_strdup_printf("%s%s0x%" G_GINT64_MODIFIER "x",
	                                         module ? basename(module->path) : "",
	                                         module ? "+" : "", frame.address);
	return site->observed = (void *)model_text(site->process->model, label);
}

/* The fields that the three events of objects share. */
#define OBJECT_FIELDS                                                                              \
	.object_class = class, .object_id = id, .size = record->size, .site = label,               \
	.site_id = site->id

static void write_object(struct plain *plain, const struct pending *record, uint64_t id)
{
	struct site *site = record->site;
	const char *label = label_of(site), *class = *site->type ? site->type : label;
	const bool is_birth = record->event == PLAIN_INSTANCE;
	const bool has_tag = record->tag && strcmp(record->tag->name, NO_TAG) != 0;
	struct event_values values;
	if (is_birth)
		values.object_instance =
		        (struct object_instance_event){OBJECT_FIELDS, .thread = record->thread,
		                                       .tag = has_tag ? record->tag->name : ""};
	else if (record->event == PLAIN_DESTROY)
		values.object_destroy =
		        (struct object_destroy_event){OBJECT_FIELDS, .cause = record->cause};
	else
		values.object_resize = (struct object_resize_event){OBJECT_FIELDS};
	plain_write(plain, record->event, record->time, site->process,
	            is_birth ? record->thread : 0, &values);
}

/* The fields that call_entry and call_exit share. */
#define CALL_FIELDS                                                                                \
	.function = label, .function_id = step->function->id, .time_ns = step->at.of[COST_WALL],   \
	.cpu_ns = step->at.of[COST_CPU], .objects = step->at.of[COST_OBJECTS],                     \
	.bytes = step->at.of[COST_BYTES], .thread = step->thread->id

static void write_call(struct plain *plain, const struct pending *record)
{
	const struct call_step *step = record->call;
	const struct process *process = step->thread->process;
	const bool is_entry = step->kind == STEP_ENTERED;
	g_autofree char *label = function_label(step->function);
	struct event_values values;
	if (is_entry)
		values.call_entry = (struct call_entry_event){
		        CALL_FIELDS, .arguments = step->values, .caller = step->caller};
	else
		values.call_exit = (struct call_exit_event){CALL_FIELDS, .result = step->values,
		                                            .unwound = step->kind == STEP_UNWOUND};
	if (step->values)
		plain_write(plain, is_entry ? PLAIN_CALL : PLAIN_RETURN, record->time, process,
		            step->thread->id, &values);
	values.profiled_call = (struct profiled_call_event){
	        .addr = step->function->address, .call_site = step->caller, .function = label};
	plain_write(plain, record->event, record->time, process, step->thread->id, &values);
	pending_clear_call(record);
}

static void write_record(struct expander *expander, const struct pending *record)
{
	if (record->message && record->owner)
		plain_move(&expander->plain, record->message, record->time, record->owner);
	else if (record->message)
		g_queue_push_tail(&expander->out, (void *)record->message);
	else if (pending_is_call(record))
		write_call(&expander->plain, record);
	else
		for (uint64_t rest = record->members; rest; rest &= rest - 1)
			write_object(&expander->plain, record,
			             record->first_id + (uint64_t)__builtin_ctzll(rest));
}

static void write_end(struct expander *expander)
{
	struct model *model = expander->input.model;
	if (expander->backlog.late)
		model_say(model->notes,
		          "%s record%s reached the trace too late to be put in order. %s events "
		          "have later times than the true ones.",
		          text_count((double)expander->backlog.late).text,
		          text_plural((double)expander->backlog.late),
		          expander->backlog.late == 1 ? "Its" : "Their");
	struct report report = {.model = model};
	FOR_EACH (struct process, process, model->processes)
		report.sample = MAX(report.sample, process->sample);
	g_auto(GStrv) caveats = export_caveats(&report);
	for (char **caveat = caveats; *caveat; caveat++)
		plain_write(&expander->plain, PLAIN_CAVEAT, expander->now, NULL, 0,
		            &(struct event_values){.caveat.text = *caveat});
	plain_end(&expander->plain, expander->now);
	expander->has_ended = true;
}

/* Takes one step, which may or may not add a message to the output. */
static bt_message_iterator_next_status advance(struct expander *expander)
{
	const struct pending *record = backlog_take(&expander->backlog);
	if (record)
		write_record(expander, record);
	else if (expander->has_ended)
		return BT_MESSAGE_ITERATOR_NEXT_STATUS_END;
	else if (expander->has_read_all)
		write_end(expander);
	if (record || expander->has_read_all)
		return BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;
	const bt_message_iterator_next_status status = input_read(&expander->input, take, expander);
	expander->has_read_all = status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END;
	backlog_release(&expander->backlog, expander->has_read_all ? UINT64_MAX : expander->now);
	return expander->has_read_all ? BT_MESSAGE_ITERATOR_NEXT_STATUS_OK : status;
}

bt_message_iterator_class_next_method_status expand_next(bt_self_message_iterator *self,
                                                         bt_message_array_const batch,
                                                         uint64_t capacity, uint64_t *count)
{
	struct expander *expander = bt_self_message_iterator_get_data(self);
	bt_message_iterator_next_status status = BT_MESSAGE_ITERATOR_NEXT_STATUS_OK;
	while (!expander->out.length && status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		status = advance(expander);
	for (*count = 0; *count < capacity && expander->out.length; ++*count)
		batch[*count] = g_queue_pop_head(&expander->out);
	return (int)status;
}

bt_component_class_initialize_method_status
expand_initialize(bt_self_component_filter *self,
                  G_GNUC_UNUSED bt_self_component_filter_configuration *configuration,
                  const bt_value *parameters, G_GNUC_UNUSED void *data)
{
	bt_self_component *component = bt_self_component_filter_as_self_component(self);
	bt_self_component_port_input *port;
	if ((!bt_value_map_is_empty(parameters) &&
	     !input_fail(component, "it takes no parameters")) ||
	    bt_self_component_filter_add_input_port(self, INPUT_PORT, NULL, &port) ||
	    bt_self_component_filter_add_output_port(self, "out", NULL, NULL))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	bt_self_component_set_data(component, port);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

bt_message_iterator_class_initialize_method_status
expand_start(bt_self_message_iterator *self,
             G_GNUC_UNUSED bt_self_message_iterator_configuration *configuration,
             G_GNUC_UNUSED bt_self_component_port_output *port)
{
	bt_self_component *component = bt_self_message_iterator_borrow_component(self);
	bt_message_iterator *upstream;
	if (bt_message_iterator_create_from_message_iterator(
	            self, bt_self_component_get_data(component), &upstream))
		return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	struct expander *expander = g_new(struct expander, 1);
	*expander = (struct expander){
	        .backlog = backlog_new(), .collected_at = g_hash_table_new(NULL, NULL), .name = ""};
	input_start(&expander->input, component,
	            &(struct interests){.tags = true,
	                                .unmangle = host_unmangle,
	                                .calls = {add_call, expander},
	                                .objects = {born, met, .data = expander}});
	expander->input.iterator = upstream;
	plain_start(&expander->plain, self, &expander->out);
	bt_self_message_iterator_set_data(self, expander);
	return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

void expand_finish(bt_self_message_iterator *self)
{
	struct expander *expander = bt_self_message_iterator_get_data(self);
	while (expander->out.length)
		bt_message_put_ref(g_queue_pop_head(&expander->out));
	backlog_clear(&expander->backlog);
	plain_clear(&expander->plain);
	input_clear(&expander->input);
	g_hash_table_unref(expander->collected_at);
	g_free(expander);
}
