/* babeltrace2 fails here only for want of memory, which the rest of gclife treats as fatal too. */
#include "plain.h"

#include "event_copy.h"
#include "format/wire.h"

enum { EVENTS_IN_PACKET = 1 << 14 };

/* A field's name follows its type: unsigned, hexadecimal, signed, text, or a cause of death. */
/* clang-format off */
#define OBJECT_FIELDS "t object_class", "u object_id", "u size", "t site", "u site_id"
#define STANDING_FIELDS "u function_id", "u time_ns", "u cpu_ns", "u objects", "u bytes", "u thread", "x process"
#define CALL_FIELDS "x addr", "x call_site", "t function"

static const struct {
	const char *name, *fields[MAX_EVENT_FIELDS];
} events[PLAIN_EVENTS] = {
	[PLAIN_INSTANCE] = {"gclife:object_instance", {OBJECT_FIELDS, "u thread", "t tag", "x process"}},
	[PLAIN_DESTROY] = {"gclife:object_destroy", {OBJECT_FIELDS, "c cause", "x process"}},
	[PLAIN_RESIZE] = {"gclife:object_resize", {OBJECT_FIELDS, "x process"}},
	[PLAIN_CALL] = {"gclife:call_entry", {"t function", "t arguments", "x caller", STANDING_FIELDS}},
	[PLAIN_RETURN] = {"gclife:call_exit", {"t function", "t result", "u unwound", STANDING_FIELDS}},
	[PLAIN_ENTRY] = {"lttng_ust_cyg_profile:func_entry", {CALL_FIELDS}},
	[PLAIN_EXIT] = {"lttng_ust_cyg_profile:func_exit", {CALL_FIELDS}},
	[PLAIN_CAVEAT] = {"gclife:caveat", {"t text"}},
};
/* clang-format on */

/* Trace Compass's call-stack view needs these. */
static const char *const context[] = {"s vpid", "s vtid", "t procname", NULL};

static void add_cause(bt_field_class *class, const char *label, enum wire_cause cause)
{
	bt_integer_range_set_unsigned *range = bt_integer_range_set_unsigned_create();
	bt_integer_range_set_unsigned_add_range(range, cause, cause);
	bt_field_class_enumeration_unsigned_add_mapping(class, label, range);
	bt_integer_range_set_unsigned_put_ref(range);
}

static bt_field_class *field_class(bt_trace_class *trace, char type)
{
	if (type == 't')
		return bt_field_class_string_create(trace);
	if (type == 's')
		return bt_field_class_integer_signed_create(trace);
	bt_field_class *class = type == 'c' ? bt_field_class_enumeration_unsigned_create(trace)
	                                    : bt_field_class_integer_unsigned_create(trace);
	if (type == 'x')
		bt_field_class_integer_set_preferred_display_base(
		        class, BT_FIELD_CLASS_INTEGER_PREFERRED_DISPLAY_BASE_HEXADECIMAL);
	if (type == 'c') {
		add_cause(class, "died", WIRE_CAUSE_DIED);
		add_cause(class, "freed", WIRE_CAUSE_FREED);
	}
	return class;
}

static bt_field_class *structure_class(bt_trace_class *trace, const char *const *fields)
{
	bt_field_class *structure = bt_field_class_structure_create(trace);
	for (; *fields; fields++) {
		bt_field_class *member = field_class(trace, **fields);
		bt_field_class_structure_append_member(structure, *fields + 2, member);
		bt_field_class_put_ref(member);
	}
	return structure;
}

/* Its clock counts nanoseconds since 1970, as the model does. */
static bt_stream_class *stream_class(bt_self_component *component, bt_trace_class *trace)
{
	bt_stream_class *stream = bt_stream_class_create(trace);
	bt_clock_class *clock = bt_clock_class_create(component);
	bt_field_class *common = structure_class(trace, context);
	bt_clock_class_set_name(clock, "monotonic");
	bt_clock_class_set_origin_is_unix_epoch(clock, BT_TRUE);
	bt_stream_class_set_default_clock_class(stream, clock);
	bt_stream_class_set_supports_packets(stream, BT_TRUE, BT_TRUE, BT_TRUE);
	bt_stream_class_set_event_common_context_field_class(stream, common);
	bt_field_class_put_ref(common);
	bt_clock_class_put_ref(clock);
	return stream;
}

/* By its environment, Trace Compass knows a trace for one of LTTng-UST's. */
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

void plain_start(struct plain *plain, bt_self_message_iterator *iterator, GQueue *out)
{
	bt_self_component *component = bt_self_message_iterator_borrow_component(iterator);
	bt_trace_class *trace_class = bt_trace_class_create(component);
	bt_stream_class *stream = stream_class(component, trace_class);
	*plain = (struct plain){.iterator = iterator,
	                        .out = out,
	                        .copies = g_hash_table_new_full(NULL, NULL, put_class, put_class)};
	for (size_t i = 0; i < PLAIN_EVENTS; i++) {
		bt_field_class *payload = structure_class(trace_class, events[i].fields);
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

static void fill(bt_field *structure, const char *const *fields, const struct value *values)
{
	for (size_t i = 0; fields[i]; i++) {
		bt_field *field = bt_field_structure_borrow_member_field_by_index(structure, i);
		if (*fields[i] == 't')
			bt_field_string_set_value(field, values[i].text);
		else if (*fields[i] == 's')
			bt_field_integer_signed_set_value(field, (int64_t)values[i].number);
		else
			bt_field_integer_unsigned_set_value(field, values[i].number);
	}
}

static void end_packet(struct plain *plain, uint64_t time)
{
	g_queue_push_tail(plain->out, bt_message_packet_end_create_with_default_clock_snapshot(
	                                      plain->iterator, plain->packet, time));
	BT_PACKET_PUT_REF_AND_RESET(plain->packet);
}

/* Readers seek by packets. */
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

/* Gives its payload. */
static bt_field *add_event(struct plain *plain, bt_event_class *class, uint64_t time,
                           const struct process *process, uint32_t thread)
{
	if (plain->in_packet++ % EVENTS_IN_PACKET == 0)
		begin_packet(plain, time);
	bt_message *message = bt_message_event_create_with_packet_and_default_clock_snapshot(
	        plain->iterator, class, plain->packet, time);
	bt_event *made = bt_message_event_borrow_event(message);
	fill(bt_event_borrow_common_context_field(made), context,
	     (struct value[]){{.number = process ? (uint64_t)process->pid : 0},
	                      {.number = thread},
	                      {.text = process ? process->program : ""}});
	g_queue_push_tail(plain->out, message);
	return bt_event_borrow_payload_field(made);
}

void plain_write(struct plain *plain, enum plain_event event, uint64_t time,
                 const struct process *process, uint32_t thread, const struct value *values)
{
	fill(add_event(plain, plain->classes[event], time, process, thread), events[event].fields,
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
	for (size_t i = 0; i < PLAIN_EVENTS; i++)
		bt_event_class_put_ref(plain->classes[i]);
	g_hash_table_unref(plain->copies);
	bt_packet_put_ref(plain->packet);
	bt_stream_put_ref(plain->stream);
}
