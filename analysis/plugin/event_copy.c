#include "event_copy.h"

#include <stdbool.h>
#include <string.h>

static bool is_a(const bt_field_class *class, bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

/* Returns null unless the class is an integer or a string. */
static bt_field_class *copy_simple_class(const bt_field_class *class, bt_trace_class *trace)
{
	if (!is_a(class, BT_FIELD_CLASS_TYPE_INTEGER))
		return is_a(class, BT_FIELD_CLASS_TYPE_STRING) ? bt_field_class_string_create(trace)
		                                               : NULL;
	bt_field_class *copy = is_a(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER)
	                               ? bt_field_class_integer_signed_create(trace)
	                               : bt_field_class_integer_unsigned_create(trace);
	bt_field_class_integer_set_preferred_display_base(
	        copy, bt_field_class_integer_get_preferred_display_base(class));
	return copy;
}

static bt_field_class *copy_field_class(const bt_field_class *class, bt_trace_class *trace)
{
	if (!is_a(class, BT_FIELD_CLASS_TYPE_ARRAY))
		return copy_simple_class(class, trace);
	bt_field_class *element = copy_simple_class(
	        bt_field_class_array_borrow_element_field_class_const(class), trace);
	if (!element)
		return NULL;
	bt_field_class *array =
#ifdef HAVE_BT_TRACE_CLASS_GET_GRAPH_MIP_VERSION
	        bt_trace_class_get_graph_mip_version(trace)
	                ? bt_field_class_array_dynamic_without_length_field_location_create(trace,
	                                                                                    element)
	                :
#endif
	                bt_field_class_array_dynamic_create(trace, element, NULL);
	bt_field_class_put_ref(element);
	return array;
}

/* A member whose name starts with an underscore is an array's length, and is left out. */
bt_event_class *event_copy_class(const bt_event_class *class, bt_stream_class *stream)
{
	bt_trace_class *trace = bt_stream_class_borrow_trace_class(stream);
	const bt_field_class *theirs = bt_event_class_borrow_payload_field_class_const(class);
	bt_field_class *payload = bt_field_class_structure_create(trace);
	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(theirs); i++) {
		const bt_field_class_structure_member *member =
		        bt_field_class_structure_borrow_member_by_index_const(theirs, i);
		const char *name = bt_field_class_structure_member_get_name(member);
		bt_field_class *field = copy_field_class(
		        bt_field_class_structure_member_borrow_field_class_const(member), trace);
		if (field && *name != '_')
			bt_field_class_structure_append_member(payload, name, field);
		bt_field_class_put_ref(field);
	}
	bt_event_class *copy = bt_event_class_create(stream);
	bt_event_class_set_name(copy, bt_event_class_get_name(class));
	bt_event_class_set_payload_field_class(copy, payload);
	bt_field_class_put_ref(payload);
	return copy;
}

/* babeltrace2 2.0 leaves the previous event's text in a field that is now empty. */
static void copy_simple(const bt_field *from, bt_field *to)
{
	const bt_field_class *class = bt_field_borrow_class_const(from);
	if (is_a(class, BT_FIELD_CLASS_TYPE_STRING))
		bt_field_string_set_value(to, bt_field_string_get_length(from)
		                                      ? bt_field_string_get_value(from)
		                                      : "");
	else if (is_a(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		bt_field_integer_signed_set_value(to, bt_field_integer_signed_get_value(from));
	else
		bt_field_integer_unsigned_set_value(to, bt_field_integer_unsigned_get_value(from));
}

static void copy_array(const bt_field *from, bt_field *to)
{
	bt_field_array_dynamic_set_length(to, bt_field_array_get_length(from));
	for (uint64_t i = 0; i < bt_field_array_get_length(from); i++)
		copy_simple(bt_field_array_borrow_element_field_by_index_const(from, i),
		            bt_field_array_borrow_element_field_by_index(to, i));
}

void event_copy_payload(const bt_event *event, bt_field *payload)
{
	const bt_field_class *ours = bt_field_borrow_class_const(payload);
	for (uint64_t i = 0; i < bt_field_class_structure_get_member_count(ours); i++) {
		const bt_field *from = bt_field_structure_borrow_member_field_by_name_const(
		        bt_event_borrow_payload_field_const(event),
		        bt_field_class_structure_member_get_name(
		                bt_field_class_structure_borrow_member_by_index_const(ours, i)));
		bt_field *to = bt_field_structure_borrow_member_field_by_index(payload, i);
		(is_a(bt_field_borrow_class_const(from), BT_FIELD_CLASS_TYPE_ARRAY)
		         ? copy_array
		         : copy_simple)(from, to);
	}
}
