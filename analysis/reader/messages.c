#include "messages.h"

#define ABSENT UINT64_MAX

struct layout {
	const struct event_type *type; /* null for an event that is passed over */
	uint64_t members[MAX_EVENT_FIELDS];
	const char *machine;
	unsigned trace;
	struct time_range window;
	bool is_name;         /* and so needed even from before the window */
	uint64_t pid, thread; /* members of the context, as the counters are */
	uint64_t at; /* the member with the time of a record that the recorder wrote later */
	size_t counter_count;
	uint64_t *counter_members, *counters;
	const char **counter_names;
};

static void layout_free(void *data)
{
	struct layout *layout = data;
	g_free(layout->counter_members);
	g_free(layout->counters);
	g_free((void *)layout->counter_names);
	g_free(layout);
}

static void put_class(void *class)
{
	bt_event_class_put_ref(class);
}

static void put_trace(void *trace)
{
	bt_trace_put_ref(trace);
}

void messages_start(struct messages *messages, struct model *model)
{
	*messages = (struct messages){
	        .state.model = model,
	        .layouts = g_hash_table_new_full(NULL, NULL, put_class, layout_free),
	        .traces = g_ptr_array_new_with_free_func(put_trace),
	        .words = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
}

void messages_forget_traces(struct messages *messages)
{
	g_hash_table_remove_all(messages->layouts);
	g_ptr_array_set_size(messages->traces, 0);
	messages->latest = 0;
}

void messages_clear(struct messages *messages)
{
	event_state_clear(&messages->state);
	g_hash_table_unref(messages->layouts);
	g_ptr_array_unref(messages->traces);
	g_array_unref(messages->words);
}

static bool is_a(const bt_field_class *class, bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

static bool has_type(const bt_field_class *class, char type)
{
	if (type == 'w')
		return is_a(class, BT_FIELD_CLASS_TYPE_ARRAY) &&
		       is_a(bt_field_class_array_borrow_element_field_class_const(class),
		            BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER);
	return is_a(class, type == 't' ? BT_FIELD_CLASS_TYPE_STRING : BT_FIELD_CLASS_TYPE_INTEGER);
}

static bool find_member(const bt_field_class *payload, const char *field, uint64_t *index)
{
	for (*index = 0; payload && *index < bt_field_class_structure_get_member_count(payload);
	     ++*index) {
		const bt_field_class_structure_member *member =
		        bt_field_class_structure_borrow_member_by_index_const(payload, *index);
		if (strcmp(bt_field_class_structure_member_get_name(member), field + 2) == 0)
			return has_type(
			        bt_field_class_structure_member_borrow_field_class_const(member),
			        g_ascii_tolower(field[0]));
	}
	*index = ABSENT;
	return g_ascii_isupper(field[0]);
}

static void find_contexts(struct model *model, const bt_field_class *context, struct layout *layout)
{
	const uint64_t count = context ? bt_field_class_structure_get_member_count(context) : 0;
	if (!find_member(context, "n vpid", &layout->pid))
		layout->pid = ABSENT;
	if (!find_member(context, "n vtid", &layout->thread))
		layout->thread = ABSENT;
	layout->counter_members = g_new(uint64_t, count);
	layout->counters = g_new(uint64_t, count);
	layout->counter_names = g_new(const char *, count);
	for (uint64_t i = 0; i < count; i++) {
		const bt_field_class_structure_member *member =
		        bt_field_class_structure_borrow_member_by_index_const(context, i);
		const char *name = bt_field_class_structure_member_get_name(member);
		if (!g_str_has_prefix(name, "perf_") ||
		    !has_type(bt_field_class_structure_member_borrow_field_class_const(member),
		              'n'))
			continue;
		layout->counter_members[layout->counter_count] = i;
		layout->counter_names[layout->counter_count++] = model_text(model, name);
	}
}

static const char *machine_of(struct model *model, const bt_event *source)
{
	const bt_value *name = bt_trace_borrow_environment_entry_value_by_name_const(
	        bt_stream_borrow_trace_const(bt_event_borrow_stream_const(source)), "hostname");
	return name && bt_value_is_string(name) ? model_text(model, bt_value_string_get(name)) : "";
}

/* The CTF source makes classes for each trace apart, so a class has one machine. */
static struct layout *read_layout(struct model *model, const bt_event *source)
{
	const bt_event_class *class = bt_event_borrow_class_const(source);
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
	struct layout *layout = g_new0(struct layout, 1);
	const struct event_type *type = event_type_named(bt_event_class_get_name(class));
	if (!type || !bt_stream_class_borrow_default_clock_class_const(stream))
		return layout;
	for (size_t i = 0; i < MAX_EVENT_FIELDS && type->fields[i]; i++)
		if (!find_member(bt_event_class_borrow_payload_field_class_const(class),
		                 type->fields[i], &layout->members[i])) {
			model_say(model->problems,
			          "The events %s were passed over, because they lack the field %s.",
			          type->name, type->fields[i] + 2);
			return layout;
		}
	layout->type = type;
	if (!find_member(bt_event_class_borrow_payload_field_class_const(class), "n at_ns",
	                 &layout->at))
		layout->at = ABSENT;
	layout->machine = machine_of(model, source);
	find_contexts(model, bt_stream_class_borrow_event_common_context_field_class_const(stream),
	              layout);
	return layout;
}

static unsigned number_trace(GPtrArray *traces, const bt_event *source)
{
	const bt_trace *trace = bt_stream_borrow_trace_const(bt_event_borrow_stream_const(source));
	unsigned index;
	if (g_ptr_array_find(traces, trace, &index))
		return index + 1;
	bt_trace_get_ref(trace);
	g_ptr_array_add(traces, (void *)trace);
	return traces->len;
}

/* The CTF source names a stream by the path of its file. */
static const char *path_of(const bt_stream *stream)
{
	return bt_stream_get_name(stream) ? bt_stream_get_name(stream) : "";
}

static struct time_range window_of(const struct messages *messages, const bt_stream *stream)
{
	g_autofree char *trace = g_path_get_dirname(path_of(stream));
	const struct time_range *window =
	        messages->windows ? g_hash_table_lookup(messages->windows, trace) : NULL;
	return window ? *window : (struct time_range){0, UINT64_MAX};
}

static const struct layout *layout_of(struct messages *messages, const bt_event *source)
{
	const bt_event_class *class = bt_event_borrow_class_const(source);
	struct layout *layout = g_hash_table_lookup(messages->layouts, class);
	if (!layout) {
		layout = read_layout(messages->state.model, source);
		layout->trace = number_trace(messages->traces, source);
		layout->window = window_of(messages, bt_event_borrow_stream_const(source));
		layout->is_name = g_str_has_prefix(
		        basename(path_of(bt_event_borrow_stream_const(source))), CHANNEL_NAMES "_");
		bt_event_class_get_ref(class);
		g_hash_table_insert(messages->layouts, (void *)class, layout);
	}
	return layout;
}

static struct value read_words(GArray *words, const bt_field *field)
{
	g_array_set_size(words, (unsigned)bt_field_array_get_length(field));
	for (unsigned i = 0; i < words->len; i++)
		g_array_index(words, uint64_t, i) = bt_field_integer_unsigned_get_value(
		        bt_field_array_borrow_element_field_by_index_const(field, i));
	return (struct value){words->len, "", (const uint64_t *)words->data};
}

static uint64_t read_number(const bt_field *field)
{
	return bt_field_class_type_is(bt_field_get_class_type(field),
	                              BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)
	               ? (uint64_t)bt_field_integer_signed_get_value(field)
	               : bt_field_integer_unsigned_get_value(field);
}

static struct value read_value(struct messages *messages, const bt_field *field, char type)
{
	if (type == 'w')
		return read_words(messages->words, field);
	/* babeltrace2 2.0 leaves the last event's text in a field that is now empty. */
	if (type == 't')
		return (struct value){.text = bt_field_string_get_length(field)
		                                      ? bt_field_string_get_value(field)
		                                      : ""};
	return (struct value){read_number(field), "", NULL};
}

static uint64_t read_context(const bt_event *source, uint64_t member)
{
	return member == ABSENT
	               ? 0
	               : read_number(bt_field_structure_borrow_member_field_by_index_const(
	                         bt_event_borrow_common_context_field_const(source), member));
}

static struct contexts read_contexts(const bt_event *source, const struct layout *layout)
{
	for (size_t i = 0; i < layout->counter_count; i++)
		layout->counters[i] = read_context(source, layout->counter_members[i]);
	return (struct contexts){(uint32_t)read_context(source, layout->pid),
	                         (uint32_t)read_context(source, layout->thread),
	                         layout->counter_count, layout->counter_names, layout->counters};
}

static uint64_t time_of(const bt_clock_snapshot *clock)
{
	int64_t time = 0;
	if (bt_clock_snapshot_get_ns_from_origin(clock, &time))
		bt_current_thread_clear_error();
	return (uint64_t)time;
}

/* babeltrace2 2.0 stops at such a message, but 2.1 passes it on. */
static void check_order(struct messages *messages, uint64_t time)
{
	if (time < messages->latest)
		model_say(messages->state.model->problems,
		          "The trace is damaged: its times go backwards");
	messages->latest = time;
}

static void take_packet_end(struct messages *messages, const bt_message *message)
{
	const bt_packet *packet = bt_message_packet_end_borrow_packet_const(message);
	if (bt_stream_class_packets_have_end_default_clock_snapshot(
	            bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet))))
		check_order(messages,
		            time_of(bt_message_packet_end_borrow_default_clock_snapshot_const(
		                    message)));
}

static void take_event(struct messages *messages, const bt_message *message)
{
	const bt_event *source = bt_message_event_borrow_event_const(message);
	const struct layout *layout = layout_of(messages, source);
	if (!layout->type || messages->state.refusal)
		return;
	const bt_clock_snapshot *clock =
	        bt_message_event_borrow_default_clock_snapshot_const(message);
	const uint64_t time = time_of(clock);
	struct model *model = messages->state.model;
	check_order(messages, time);
	if (time < layout->window.begin)
		model->window = MAX(model->window, layout->window.begin);
	if (time > layout->window.end || (time < layout->window.begin && !layout->is_name))
		return;
	struct event event = {.machine = layout->machine,
	                      .trace = layout->trace,
	                      .contexts = read_contexts(source, layout),
	                      .time = MAX(time, layout->window.begin),
	                      .clock_offset = time - bt_clock_snapshot_get_value(clock)};
	const bt_field *payload = bt_event_borrow_payload_field_const(source);
	for (size_t i = 0; i < MAX_EVENT_FIELDS && layout->type->fields[i]; i++)
		event.values[i] =
		        layout->members[i] == ABSENT
		                ? (struct value){.text = ""}
		                : read_value(messages,
		                             bt_field_structure_borrow_member_field_by_index_const(
		                                     payload, layout->members[i]),
		                             g_ascii_tolower(layout->type->fields[i][0]));
	messages->time = event.time;
	const uint64_t at =
	        layout->at == ABSENT
	                ? 0
	                : read_value(messages,
	                             bt_field_structure_borrow_member_field_by_index_const(
	                                     payload, layout->at),
	                             'n')
	                          .number;
	if (at &&
	    !event.clock_offset) /* the plugin has moved it to that time, on a clock of its own */
		event.clock_offset = time - at;
	if (at)
		messages->at = event.time =
		        CLAMP(at + event.clock_offset, layout->window.begin, event.time);
	layout->type->take(&messages->state, &event);
}

static bool is_within(struct time_range window, const bt_clock_snapshot *clock)
{
	return time_of(clock) >= window.begin && time_of(clock) <= window.end;
}

/* Where the trace does not say how many were lost, it was one at least. */
static uint64_t discarded_events(const struct messages *messages, const bt_message *message)
{
	const bt_stream *stream = bt_message_discarded_events_borrow_stream_const(message);
	uint64_t count;
	if (bt_stream_class_discarded_events_have_default_clock_snapshots(
	            bt_stream_borrow_class_const(stream)) &&
	    !is_within(
	            window_of(messages, stream),
	            bt_message_discarded_events_borrow_end_default_clock_snapshot_const(message)))
		return 0;
	return bt_message_discarded_events_get_count(message, &count) ? count : 1;
}

static uint64_t discarded_packets(const struct messages *messages, const bt_message *message)
{
	const bt_stream *stream = bt_message_discarded_packets_borrow_stream_const(message);
	uint64_t count;
	if (bt_stream_class_discarded_packets_have_default_clock_snapshots(
	            bt_stream_borrow_class_const(stream)) &&
	    !is_within(
	            window_of(messages, stream),
	            bt_message_discarded_packets_borrow_end_default_clock_snapshot_const(message)))
		return 0;
	return bt_message_discarded_packets_get_count(message, &count) ? count : 1;
}

void messages_take(struct messages *messages, const bt_message *message)
{
	messages->at = 0;
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		take_event(messages, message);
		break;
	case BT_MESSAGE_TYPE_PACKET_END:
		take_packet_end(messages, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		messages->state.model->discarded_events += discarded_events(messages, message);
		break;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		messages->state.model->discarded_packets += discarded_packets(messages, message);
		break;
	default:
		break;
	}
}
