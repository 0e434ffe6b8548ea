#include "messages.h"

#include "binding.h"
#include "cache.h"
#include "kept.h"
#include "process_filter.h"

/* What is the same for all events of one babeltrace2 class. */
struct known_class {
	const struct event_type *type;
	struct binding *binding; /* null if the events are passed over */
	unsigned trace;
	struct time_range window;
	bool is_name;      /* the events are read even if they come before the window */
	struct kept *kept; /* of their trace, or null */
};

static void class_free(void *data)
{
	struct known_class *class = data;
	g_clear_pointer(&class->binding, binding_free);
	g_free(class);
}

static void put_trace(void *trace)
{
	bt_trace_put_ref(trace);
}

void messages_start(struct messages *messages, struct model *model,
                    const struct reader_extension *const *extensions)
{
	*messages = (struct messages){.state.model = model,
	                              .extensions = extensions,
	                              .classes = binding_table_new(class_free),
	                              .traces = g_ptr_array_new_with_free_func(put_trace),
	                              .words = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
}

void messages_forget_traces(struct messages *messages)
{
	g_hash_table_remove_all(messages->classes);
	g_ptr_array_set_size(messages->traces, 0);
	messages->latest = 0;
}

void messages_clear(struct messages *messages)
{
	event_state_clear(&messages->state);
	g_hash_table_unref(messages->classes);
	g_ptr_array_unref(messages->traces);
	g_array_unref(messages->words);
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

static struct kept *kept_of(const struct messages *messages, const bt_stream *stream)
{
	g_autofree char *trace = g_path_get_dirname(path_of(stream));
	return messages->kept ? g_hash_table_lookup(messages->kept, trace) : NULL;
}

static const struct known_class *class_of(struct messages *messages, const bt_event *source)
{
	const bt_event_class *key = bt_event_borrow_class_const(source);
	struct known_class *class = g_hash_table_lookup(messages->classes, key);
	if (class)
		return class;
	const bt_stream *stream = bt_event_borrow_stream_const(source);
	const struct event_type *type =
	        event_type_named(messages->extensions, bt_event_class_get_name(key));
	class = g_new(struct known_class, 1);
	*class =
	        (struct known_class){type,
	                             type ? binding_new(messages->state.model, type, source) : NULL,
	                             number_trace(messages->traces, source),
	                             window_of(messages, stream),
	                             g_str_has_prefix(basename(path_of(stream)), CHANNEL_NAMES "_"),
	                             kept_of(messages, stream)};
	bt_event_class_get_ref(key);
	g_hash_table_insert(messages->classes, (void *)key, class);
	return class;
}

static uint64_t time_of(const bt_clock_snapshot *clock)
{
	int64_t time = 0;
	if (bt_clock_snapshot_get_ns_from_origin(clock, &time))
		bt_current_thread_clear_error();
	return (uint64_t)time;
}

/* babeltrace2 2.0 stops at a message whose time goes backwards, but 2.1 passes it on. */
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
	const struct known_class *class = class_of(messages, source);
	if (!class->binding || messages->state.refusal)
		return;
	const bt_clock_snapshot *clock =
	        bt_message_event_borrow_default_clock_snapshot_const(message);
	const uint64_t time = time_of(clock);
	struct model *model = messages->state.model;
	check_order(messages, time);
	if (time < class->window.begin)
		model->window = MAX(model->window, class->window.begin);
	if (time > class->window.end || (time < class->window.begin && !class->is_name))
		return;
	struct event event = {.trace = class->trace,
	                      .time = MAX(time, class->window.begin),
	                      .clock_offset = time - bt_clock_snapshot_get_value(clock)};
	const uint64_t at = binding_read(class->binding, source, messages->words, &event);
	messages->time = event.time;
	/*
	 * In a converted trace, the plugin has moved the event to its at_ns, on a clock without an
	 * offset.
	 */
	if (at && !event.clock_offset)
		event.clock_offset = time - at;
	if (at)
		messages->at = event.time =
		        CLAMP(at + event.clock_offset, class->window.begin, event.time);
	cache_witness(model->tape, class->type, &event);
	if (class->kept)
		kept_take_summaries(class->kept, &messages->state, &event, class->window.begin);
	if (process_filter_admits(messages->state.filter, class->type, &event))
		class->type->take(&messages->state, &event);
}

static bool is_within(struct time_range window, const bt_clock_snapshot *clock)
{
	return time_of(clock) >= window.begin && time_of(clock) <= window.end;
}

/* If the trace does not say how many events were lost, they count as one. */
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
