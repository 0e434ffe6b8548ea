#include "stored.h"

#include "load/extensions.h"
#include "reader/graph.h"
#include "reader/messages.h"

static const struct event_type *current;
static GArray *events;

static void keep(G_GNUC_UNUSED struct event_state *state, const struct event *event)
{
	struct stored_event kept = {current, *event};
	kept.event.machine = g_intern_string(event->machine);
	kept.event.contexts.counter_count = 0;
	for (const struct event_field *field = current->fields(); field->name; field++) {
		const char **text = field_in(&kept.event.values, field);
		struct words *words = field_in(&kept.event.values, field);
		if (field->sort == FIELD_TEXT)
			*text = **text == '/' ? "" : g_intern_string(*text);
		else if (field->sort == FIELD_WORDS)
			words->items = g_memdup2(words->items, words->count * sizeof *words->items);
	}
	g_array_append_val(events, kept);
}

/* The link editor's --wrap sends the reader here. */
__typeof__(event_type_named) __real_event_type_named, __wrap_event_type_named;

const struct event_type *__wrap_event_type_named(const struct reader_extension *const *extensions,
                                                 const char *name)
{
	static GSList *copies;
	const struct event_type *real = __real_event_type_named(extensions, name);
	struct event_type *copy = real ? g_memdup2(real, sizeof *real) : NULL;
	if (copy)
		copy->take = keep;
	copies = g_slist_prepend(copies, copy);
	return copy;
}

static bool take_batch(const bt_message *const *batch, uint64_t count, void *messages)
{
	for (uint64_t i = 0; i < count; i++) {
		if (bt_message_get_type(batch[i]) == BT_MESSAGE_TYPE_EVENT)
			current = __real_event_type_named(
			        all_extensions,
			        bt_event_class_get_name(bt_event_borrow_class_const(
			                bt_message_event_borrow_event_const(batch[i]))));
		messages_take(messages, batch[i]);
	}
	return true;
}

static GArray *read_trace(char *folder)
{
	g_autoptr(GPtrArray) sources = g_ptr_array_new();
	struct model *model = model_new();
	struct messages messages;
	g_ptr_array_add(sources, folder);
	events = g_array_new(FALSE, FALSE, sizeof(struct stored_event));
	messages_start(&messages, model, all_extensions);
	g_assert(graph_run(sources, take_batch, &messages, NULL) && events->len);
	messages_clear(&messages);
	model_free(model);
	return events;
}

const GPtrArray *stored_traces(void)
{
	static GPtrArray *traces;
	if (traces)
		return traces;
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) folders = traces_find((char *[]){STORED_TRACES, NULL}, &error);
	g_assert_no_error(error);
	traces = g_ptr_array_new();
	FOR_EACH (char, folder, folders)
		g_ptr_array_add(traces, read_trace(folder));
	return traces;
}
