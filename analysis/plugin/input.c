#include "input.h"

#include "load/extensions.h"
#include "load/reader.h"
#include "reader/audit.h"
#include "reader/seal.h"

void input_start(struct input *input, bt_self_component *component,
                 const struct interests *interests)
{
	*input = (struct input){
	        .component = component,
	        .model = model_new(),
	        .checked = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
	input->model->interests = *interests;
	messages_start(&input->messages, input->model, all_extensions);
}

/* The CTF source names a stream by the path of its file. */
static void check_seal(struct input *input, const bt_message *message)
{
	const char *path =
	        bt_message_get_type(message) == BT_MESSAGE_TYPE_STREAM_BEGINNING
	                ? bt_stream_get_name(
	                          bt_message_stream_beginning_borrow_stream_const(message))
	                : NULL;
	if (!path || !g_path_is_absolute(path))
		return;
	g_autofree char *trace = g_path_get_dirname(path);
	g_autoptr(GError) damage = NULL;
	if (!g_hash_table_add(input->checked, g_strdup(trace)))
		return;
	reader_load_names(input->model, trace);
	if (!(seal_check(trace, &damage) && seal_check_indexes(trace, &damage))) {
		input->model->is_damaged = true;
		model_say(input->model->problems, "The trace is damaged: %s", damage->message);
	}
}

void input_clear(struct input *input)
{
	bt_message_iterator_put_ref(input->iterator);
	messages_clear(&input->messages);
	g_hash_table_unref(input->checked);
	model_free(input->model);
}

bt_message_iterator_next_status
input_read(struct input *input, void (*take)(void *data, const bt_message *message), void *data)
{
	bt_message_array_const batch;
	uint64_t count;
	const bt_message_iterator_next_status status =
	        bt_message_iterator_next(input->iterator, &batch, &count);
	for (uint64_t i = 0; status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK && i < count; i++) {
		check_seal(input, batch[i]);
		take(data, batch[i]);
	}
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		audit(input->model, all_extensions);
	if (!input->messages.state.refusal)
		return status;
	input_fail(input->component, input->messages.state.refusal->message);
	return BT_MESSAGE_ITERATOR_NEXT_STATUS_ERROR;
}

bool input_fail(bt_self_component *component, const char *message)
{
	(void)BT_CURRENT_THREAD_ERROR_APPEND_CAUSE_FROM_COMPONENT(component, "%s", message);
	return false;
}

static const bt_stream_class *class_of(const bt_packet *packet)
{
	return bt_stream_borrow_class_const(bt_packet_borrow_stream_const(packet));
}

static const bt_clock_snapshot *clock_of(const bt_message *message)
{
	switch (bt_message_get_type(message)) {
	case BT_MESSAGE_TYPE_EVENT:
		return bt_message_event_borrow_stream_class_default_clock_class_const(message)
		               ? bt_message_event_borrow_default_clock_snapshot_const(message)
		               : NULL;
	case BT_MESSAGE_TYPE_PACKET_BEGINNING:
		return bt_stream_class_packets_have_beginning_default_clock_snapshot(
		               class_of(bt_message_packet_beginning_borrow_packet_const(message)))
		               ? bt_message_packet_beginning_borrow_default_clock_snapshot_const(
		                         message)
		               : NULL;
	case BT_MESSAGE_TYPE_PACKET_END:
		return bt_stream_class_packets_have_end_default_clock_snapshot(
		               class_of(bt_message_packet_end_borrow_packet_const(message)))
		               ? bt_message_packet_end_borrow_default_clock_snapshot_const(message)
		               : NULL;
	case BT_MESSAGE_TYPE_DISCARDED_EVENTS:
		return bt_stream_class_discarded_events_have_default_clock_snapshots(
		               bt_stream_borrow_class_const(
		                       bt_message_discarded_events_borrow_stream_const(message)))
		               ? bt_message_discarded_events_borrow_beginning_default_clock_snapshot_const(
		                         message)
		               : NULL;
	case BT_MESSAGE_TYPE_DISCARDED_PACKETS:
		return bt_stream_class_discarded_packets_have_default_clock_snapshots(
		               bt_stream_borrow_class_const(
		                       bt_message_discarded_packets_borrow_stream_const(message)))
		               ? bt_message_discarded_packets_borrow_beginning_default_clock_snapshot_const(
		                         message)
		               : NULL;
	case BT_MESSAGE_TYPE_MESSAGE_ITERATOR_INACTIVITY:
		return bt_message_message_iterator_inactivity_borrow_clock_snapshot_const(message);
	default:
		return NULL;
	}
}

uint64_t message_time(const bt_message *message)
{
	const bt_clock_snapshot *clock = clock_of(message);
	int64_t time = 0;
	if (clock && bt_clock_snapshot_get_ns_from_origin(clock, &time))
		bt_current_thread_clear_error();
	return (uint64_t)MAX(time, 0);
}
