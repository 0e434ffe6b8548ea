#include "event_layout.h"

#define ABSENT UINT64_MAX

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

static void find_contexts(struct model *model, const bt_field_class *context,
                          struct event_layout *layout)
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
struct event_layout *event_layout_new(struct model *model, const bt_event *source)
{
	const bt_event_class *class = bt_event_borrow_class_const(source);
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
	struct event_layout *layout = g_new0(struct event_layout, 1);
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

void event_layout_free(struct event_layout *layout)
{
	g_free(layout->counter_members);
	g_free(layout->counters);
	g_free((void *)layout->counter_names);
	g_free(layout);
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

static struct value read_value(GArray *words, const bt_field *field, char type)
{
	if (type == 'w')
		return read_words(words, field);
	/* babeltrace2 2.0 leaves the last event's text in a field that is now empty. */
	if (type == 't')
		return (struct value){.text = bt_field_string_get_length(field)
		                                      ? bt_field_string_get_value(field)
		                                      : ""};
	return (struct value){read_number(field), "", NULL};
}

static const bt_field *member_of(const bt_field *structure, uint64_t member)
{
	return bt_field_structure_borrow_member_field_by_index_const(structure, member);
}

static uint64_t read_context(const bt_event *source, uint64_t member)
{
	return member == ABSENT
	               ? 0
	               : read_number(member_of(bt_event_borrow_common_context_field_const(source),
	                                       member));
}

static struct contexts read_contexts(const bt_event *source, const struct event_layout *layout)
{
	for (size_t i = 0; i < layout->counter_count; i++)
		layout->counters[i] = read_context(source, layout->counter_members[i]);
	return (struct contexts){(uint32_t)read_context(source, layout->pid),
	                         (uint32_t)read_context(source, layout->thread),
	                         layout->counter_count, layout->counter_names, layout->counters};
}

uint64_t event_layout_read(const struct event_layout *layout, const bt_event *source, GArray *words,
                           struct event *event)
{
	const bt_field *payload = bt_event_borrow_payload_field_const(source);
	event->machine = layout->machine;
	event->contexts = read_contexts(source, layout);
	for (size_t i = 0; i < MAX_EVENT_FIELDS && layout->type->fields[i]; i++)
		event->values[i] =
		        layout->members[i] == ABSENT
		                ? (struct value){.text = ""}
		                : read_value(words, member_of(payload, layout->members[i]),
		                             g_ascii_tolower(layout->type->fields[i][0]));
	return layout->at == ABSENT ? 0 : read_number(member_of(payload, layout->at));
}
