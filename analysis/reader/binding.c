#include "binding.h"

#define ABSENT UINT64_MAX

struct binding {
	const struct event_field *fields;
	const char *machine;
	uint64_t at;          /* the index of at_ns in the payload */
	uint64_t pid, thread; /* indexes in the context, as are those in counter_members */
	size_t counter_count;
	uint64_t *counter_members, *counters;
	const char **counter_names;
	uint64_t members[]; /* for each field, its index in the payload */
};

static bool is_a(const bt_field_class *class, bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

static bool has_sort(const bt_field_class_structure_member *member, enum field_sort sort)
{
	const bt_field_class *class =
	        bt_field_class_structure_member_borrow_field_class_const(member);
	if (sort == FIELD_WORDS)
		return is_a(class, BT_FIELD_CLASS_TYPE_ARRAY) &&
		       is_a(bt_field_class_array_borrow_element_field_class_const(class),
		            BT_FIELD_CLASS_TYPE_UNSIGNED_INTEGER);
	return is_a(class,
	            sort == FIELD_TEXT ? BT_FIELD_CLASS_TYPE_STRING : BT_FIELD_CLASS_TYPE_INTEGER);
}

/* Returns false if the member is of another sort, or if it is absent and required. */
static bool find_member(const bt_field_class *structure, const struct event_field *field,
                        uint64_t *index)
{
	for (*index = 0; structure && *index < bt_field_class_structure_get_member_count(structure);
	     ++*index) {
		const bt_field_class_structure_member *member =
		        bt_field_class_structure_borrow_member_by_index_const(structure, *index);
		if (strcmp(bt_field_class_structure_member_get_name(member), field->name) == 0)
			return has_sort(member, field->sort);
	}
	*index = ABSENT;
	return field->is_optional;
}

static uint64_t find_number(const bt_field_class *structure, const char *name)
{
	uint64_t index;
	return find_member(structure, &(struct event_field){.name = name, .sort = FIELD_UNSIGNED},
	                   &index)
	               ? index
	               : ABSENT;
}

static void find_contexts(struct model *model, const bt_field_class *context,
                          struct binding *binding)
{
	const uint64_t count = context ? bt_field_class_structure_get_member_count(context) : 0;
	binding->pid = find_number(context, "vpid");
	binding->thread = find_number(context, "vtid");
	binding->counter_members = g_new(uint64_t, count);
	binding->counters = g_new(uint64_t, count);
	binding->counter_names = g_new(const char *, count);
	for (uint64_t i = 0; i < count; i++) {
		const bt_field_class_structure_member *member =
		        bt_field_class_structure_borrow_member_by_index_const(context, i);
		const char *name = bt_field_class_structure_member_get_name(member);
		if (!g_str_has_prefix(name, "perf_") || !has_sort(member, FIELD_UNSIGNED))
			continue;
		binding->counter_members[binding->counter_count] = i;
		binding->counter_names[binding->counter_count++] = model_text(model, name);
	}
}

/* babeltrace2's CTF source makes separate classes for each trace, so a class has one machine. */
static const char *machine_of(struct model *model, const bt_event *source)
{
	const bt_value *name = bt_trace_borrow_environment_entry_value_by_name_const(
	        bt_stream_borrow_trace_const(bt_event_borrow_stream_const(source)), "hostname");
	return name && bt_value_is_string(name) ? model_text(model, bt_value_string_get(name)) : "";
}

struct binding *binding_new(struct model *model, const struct event_type *type,
                            const bt_event *source)
{
	const bt_event_class *class = bt_event_borrow_class_const(source);
	const bt_stream_class *stream = bt_event_class_borrow_stream_class_const(class);
	const bt_field_class *payload = bt_event_class_borrow_payload_field_class_const(class);
	if (!bt_stream_class_borrow_default_clock_class_const(stream))
		return NULL;
	const struct event_field *fields = type->fields();
	size_t count = 0;
	while (fields[count].name)
		count++;
	g_autofree struct binding *binding =
	        g_malloc0(sizeof *binding + count * sizeof *binding->members);
	for (size_t i = 0; i < count; i++)
		if (!find_member(payload, &fields[i], &binding->members[i])) {
			model_say(model->problems,
			          "The events %s were passed over, because they lack the field %s.",
			          type->name, fields[i].name);
			return NULL;
		}
	binding->fields = fields;
	binding->at = find_number(payload, "at_ns");
	binding->machine = machine_of(model, source);
	find_contexts(model, bt_stream_class_borrow_event_common_context_field_class_const(stream),
	              binding);
	return g_steal_pointer(&binding);
}

void binding_free(struct binding *binding)
{
	g_free(binding->counter_members);
	g_free(binding->counters);
	g_free((void *)binding->counter_names);
	g_free(binding);
}

static const bt_field *member_of(const bt_field *structure, uint64_t member)
{
	return bt_field_structure_borrow_member_field_by_index_const(structure, member);
}

/* These three functions give an empty value for a member that is ABSENT. */
static uint64_t read_number(const bt_field *structure, uint64_t member)
{
	if (member == ABSENT)
		return 0;
	const bt_field *field = member_of(structure, member);
	return bt_field_class_type_is(bt_field_get_class_type(field),
	                              BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)
	               ? (uint64_t)bt_field_integer_signed_get_value(field)
	               : bt_field_integer_unsigned_get_value(field);
}

/* babeltrace2 2.0 leaves the previous event's text in a field that is now empty. */
static const char *read_text(const bt_field *structure, uint64_t member)
{
	const bt_field *field = member == ABSENT ? NULL : member_of(structure, member);
	return field && bt_field_string_get_length(field) ? bt_field_string_get_value(field) : "";
}

static struct words read_words(const bt_field *structure, uint64_t member, GArray *words)
{
	if (member == ABSENT)
		return (struct words){0};
	const bt_field *field = member_of(structure, member);
	g_array_set_size(words, (unsigned)bt_field_array_get_length(field));
	for (unsigned i = 0; i < words->len; i++)
		g_array_index(words, uint64_t, i) = bt_field_integer_unsigned_get_value(
		        bt_field_array_borrow_element_field_by_index_const(field, i));
	return (struct words){(const uint64_t *)words->data, words->len};
}

static struct contexts read_contexts(const bt_event *source, const struct binding *binding)
{
	const bt_field *context = bt_event_borrow_common_context_field_const(source);
	for (size_t i = 0; i < binding->counter_count; i++)
		binding->counters[i] = read_number(context, binding->counter_members[i]);
	return (struct contexts){(uint32_t)read_number(context, binding->pid),
	                         (uint32_t)read_number(context, binding->thread),
	                         binding->counter_count, binding->counter_names, binding->counters};
}

uint64_t binding_read(const struct binding *binding, const bt_event *source, GArray *words,
                      struct event *event)
{
	const bt_field *payload = bt_event_borrow_payload_field_const(source);
	const uint64_t *member = binding->members;
	event->machine = binding->machine;
	event->contexts = read_contexts(source, binding);
	for (const struct event_field *field = binding->fields; field->name; field++, member++) {
		void *value = field_in(&event->values, field);
		if (field->sort == FIELD_TEXT)
			*(const char **)value = read_text(payload, *member);
		else if (field->sort == FIELD_WORDS)
			*(struct words *)value = read_words(payload, *member, words);
		else
			*(uint64_t *)value = read_number(payload, *member);
	}
	return read_number(payload, binding->at);
}

static void put_class(void *class)
{
	bt_event_class_put_ref(class);
}

GHashTable *binding_table_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(NULL, NULL, put_class, free_value);
}
