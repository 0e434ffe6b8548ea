/*
 * The calls to babeltrace2 here fail only if memory runs out, which is fatal throughout the tools.
 */
#include "plain.h"

#include "event_copy.h"
#include "format/wire.h"

enum { EVENTS_IN_PACKET = 1 << 14 };

static const struct {
	const char *name;
	const struct event_field *(*fields)(void);
	const char *omitted; /* a field whose value a packed trace does not hold; may be null */
} events[PLAIN_EVENTS] = {
        [PLAIN_INSTANCE] = {"gclife:object_instance", object_instance_fields, NULL},
        [PLAIN_DESTROY] = {"gclife:object_destroy", object_destroy_fields, NULL},
        [PLAIN_RESIZE] = {"gclife:object_resize", object_resize_fields, NULL},
        [PLAIN_CALL] = {"gclife:call_entry", call_entry_fields, "tag"},
        [PLAIN_RETURN] = {"gclife:call_exit", call_exit_fields, "tag"},
        [PLAIN_ENTRY] = {"lttng_ust_cyg_profile:func_entry", profiled_call_fields, NULL},
        [PLAIN_EXIT] = {"lttng_ust_cyg_profile:func_exit", profiled_call_fields, NULL},
        [PLAIN_CAVEAT] = {"gclife:caveat", caveat_fields, NULL},
};

/* The contexts of each event. Trace Compass's view of call stacks needs them. */
struct context {
	uint64_t vpid, vtid;
	const char *procname;
};

static const struct event_field context_fields[] = {
        {"vpid", FIELD_SIGNED, .offset = offsetof(struct context, vpid)},
        {"vtid", FIELD_SIGNED, .offset = offsetof(struct context, vtid)},
        {"procname", FIELD_TEXT, .offset = offsetof(struct context, procname)},
        {0},
};

static void add_cause(bt_field_class *class, const char *label, enum wire_cause cause)
{
	bt_integer_range_set_unsigned *range = bt_integer_range_set_unsigned_create();
	bt_integer_range_set_unsigned_add_range(range, cause, cause);
	bt_field_class_enumeration_unsigned_add_mapping(class, label, range);
	bt_integer_range_set_unsigned_put_ref(range);
}

static bt_field_class *field_class(bt_trace_class *trace, enum field_sort sort)
{
	if (sort == FIELD_TEXT)
		return bt_field_class_string_create(trace);
	if (sort == FIELD_SIGNED)
		return bt_field_class_integer_signed_create(trace);
	bt_field_class *class = sort == FIELD_CAUSE
	                                ? bt_field_class_enumeration_unsigned_create(trace)
	                                : bt_field_class_integer_unsigned_create(trace);
	if (sort == FIELD_HEX)
		bt_field_class_integer_set_preferred_display_base(
		        class, BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL);
	if (sort == FIELD_CAUSE) {
		add_cause(class, "died", WIRE_CAUSE_DIED);
		add_cause(class, "freed", WIRE_CAUSE_FREED);
	}
	return class;
}

static bt_field_class *structure_class(bt_trace_class *trace, const struct event_field *fields)
{
	bt_field_class *structure = bt_field_class_structure_create(trace);
	for (; fields->name; fields++) {
		bt_field_class *member = field_class(trace, fields->sort);
		bt_field_class_structure_append_member(structure, fields->name, member);
		bt_field_class_put_ref(member);
	}
	return structure;
}

/* The stream's clock counts nanoseconds since 1970, as the model does. */
static bt_stream_class *stream_class(bt_self_component *component, bt_trace_class *trace)
{
	bt_stream_class *stream = bt_stream_class_create(trace);
	bt_clock_class *clock = bt_clock_class_create(component);
	bt_field_class *common = structure_class(trace, context_fields);
	bt_clock_class_set_name(clock, "monotonic");
	bt_clock_class_set_origin_is_unix_epoch(clock, BT_TRUE);
	bt_stream_class_set_default_clock_class(stream, clock);
	bt_stream_class_set_supports_packets(stream, BT_TRUE, BT_TRUE, BT_TRUE);
	bt_stream_class_set_event_common_context_field_class(stream, common);
	bt_field_class_put_ref(common);
	bt_clock_class_put_ref(clock);
	return stream;
}

/* Trace Compass recognises a trace of LTTng-UST by these entries in its environment. */
static bt_trace *new_trace(bt_trace_class *class)
{
	bt_trace *trace = bt_trace_create(class);
	bt_trace_set_name(trace, "expanded");
	bt_trace_set_environment_entry_string(trace, "domain", "ust");
	bt_trace_set_environment_entry_string(trace, "tracer_name", "lttng-ust");
	bt_trace_set_environment_entry_integer(trace, "tracer_major", 2);
	bt_trace_set_environment_entry_integer(trace, "tracer_minor", 13);
	return trace;
}

static void put_class(void *class)
{
	bt_event_class_put_ref(class);
}

static struct event_field *fields_of(enum plain_event event)
{
	GArray *fields = g_array_new(TRUE, TRUE, sizeof(struct event_field));
	for (const struct event_field *field = events[event].fields(); field->name; field++)
		if (g_strcmp0(field->name, events[event].omitted) != 0)
			g_array_append_val(fields, *field);
	return (struct event_field *)g_array_free(fields, FALSE);
}

void plain_start(struct plain *plain, bt_self_message_iterator *iterator, GQueue *out)
{
	bt_self_component *component = bt_self_message_iterator_borrow_component(iterator);
	bt_trace_class *trace_class = bt_trace_class_create(component);
	bt_stream_class *stream = stream_class(component, trace_class);
	*plain = (struct plain){.iterator = iterator,
	                        .out = out,
	                        .copies = g_hash_table_new_full(NULL, NULL, put_class, put_class)};
	for (enum plain_event i = 0; i < PLAIN_EVENTS; i++) {
		plain->fields[i] = fields_of(i);
		bt_field_class *payload = structure_class(trace_class, plain->fields[i]);
		plain->classes[i] = bt_event_class_create(stream);
		bt_event_class_set_name(plain->classes[i], events[i].name);
		bt_event_class_set_payload_field_class(plain->classes[i], payload);
		bt_field_class_put_ref(payload);
	}
	bt_trace *trace = new_trace(trace_class);
	plain->stream = bt_stream_create(stream, trace);
	bt_trace_put_ref(trace);
	bt_stream_class_put_ref(stream);
	bt_trace_class_put_ref(trace_class);
}

static void fill(bt_field *structure, const struct event_field *fields, const void *values)
{
	for (size_t i = 0; fields[i].name; i++) {
		bt_field *field = bt_field_structure_borrow_member_field_by_index(structure, i);
		const void *value = field_in(values, &fields[i]);
		if (fields[i].sort == FIELD_TEXT)
			bt_field_string_set_value(field, *(const char *const *)value);
		else if (fields[i].sort == FIELD_SIGNED)
			bt_field_integer_signed_set_value(field, *(const int64_t *)value);
		else
			bt_field_integer_unsigned_set_value(field, *(const uint64_t *)value);
	}
}

static void end_packet(struct plain *plain, uint64_t time)
{
	g_queue_push_tail(plain->out, bt_message_packet_end_create_with_default_clock_snapshot(
	                                      plain->iterator, plain->packet, time));
	BT_PACKET_PUT_REF_AND_RESET(plain->packet);
}

/* The stream is cut into packets because readers use them to seek. */
static void begin_packet(struct plain *plain, uint64_t time)
{
	if (plain->packet)
		end_packet(plain, time);
	else
		g_queue_push_tail(plain->out, bt_message_stream_beginning_create(plain->iterator,
		                                                                 plain->stream));
	plain->packet = bt_packet_create(plain->stream);
	g_queue_push_tail(plain->out,
	                  bt_message_packet_beginning_create_with_default_clock_snapshot(
	                          plain->iterator, plain->packet, time));
}

/* Queues a new event, and returns its payload for the caller to fill in. */
static bt_field *add_event(struct plain *plain, bt_event_class *class, uint64_t time,
                           const struct process *process, uint32_t thread)
{
	if (plain->in_packet++ % EVENTS_IN_PACKET == 0)
		begin_packet(plain, time);
	bt_message *message = bt_message_event_create_with_packet_and_default_clock_snapshot(
	        plain->iterator, class, plain->packet, time);
	bt_event *made = bt_message_event_borrow_event(message);
	fill(bt_event_borrow_common_context_field(made), context_fields,
	     &(struct context){process ? (uint64_t)process->pid : 0, thread,
	                       process ? process->program : ""});
	g_queue_push_tail(plain->out, message);
	return bt_event_borrow_payload_field(made);
}

void plain_write(struct plain *plain, enum plain_event event, uint64_t time,
                 const struct process *process, uint32_t thread, struct event_values *values)
{
	values->process = process ? process->identity : 0;
	fill(add_event(plain, plain->classes[event], time, process, thread), plain->fields[event],
	     values);
}

void plain_move(struct plain *plain, const bt_message *message, uint64_t time,
                const struct process *process)
{
	const bt_event *event = bt_message_event_borrow_event_const(message);
	const bt_event_class *theirs = bt_event_borrow_class_const(event);
	bt_event_class *ours = g_hash_table_lookup(plain->copies, theirs);
	if (!ours) {
		ours = event_copy_class(theirs, bt_stream_borrow_class(plain->stream));
		bt_event_class_get_ref(theirs);
		g_hash_table_insert(plain->copies, (void *)theirs, ours);
	}
	event_copy_payload(event, add_event(plain, ours, time, process, 0));
	bt_message_put_ref(message);
}

void plain_end(struct plain *plain, uint64_t time)
{
	if (!plain->packet)
		return;
	end_packet(plain, time);
	g_queue_push_tail(plain->out, bt_message_stream_end_create(plain->iterator, plain->stream));
}

void plain_clear(struct plain *plain)
{
	for (size_t i = 0; i < PLAIN_EVENTS; i++) {
		bt_event_class_put_ref(plain->classes[i]);
		g_free(plain->fields[i]);
	}
	g_hash_table_unref(plain->copies);
	bt_packet_put_ref(plain->packet);
	bt_stream_put_ref(plain->stream);
}
