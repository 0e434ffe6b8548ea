#include "fault_filter.h"

static bt_component_class_initialize_method_status
initialize(bt_self_component_filter *self,
           G_GNUC_UNUSED bt_self_component_filter_configuration *configuration,
           G_GNUC_UNUSED const bt_value *parameters, void *fault)
{
	bt_self_component_port_input *input;
	if (bt_self_component_filter_add_input_port(self, "in", fault, &input) ||
	    bt_self_component_filter_add_output_port(self, "out", NULL, NULL))
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	bt_self_component_set_data(bt_self_component_filter_as_self_component(self), input);
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static bt_self_component_port_input *input_of(bt_self_message_iterator *self)
{
	return bt_self_component_get_data(bt_self_message_iterator_borrow_component(self));
}

static bt_message_iterator_class_initialize_method_status
start(bt_self_message_iterator *self,
      G_GNUC_UNUSED bt_self_message_iterator_configuration *configuration,
      G_GNUC_UNUSED bt_self_component_port_output *port)
{
	bt_message_iterator *stream;
	if (bt_message_iterator_create_from_message_iterator(self, input_of(self), &stream))
		return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	bt_self_message_iterator_set_data(self, stream);
	return BT_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static void finish(bt_self_message_iterator *self)
{
	bt_message_iterator_put_ref(bt_self_message_iterator_get_data(self));
}

static void note_fault(bt_self_message_iterator *self)
{
	GError **fault = bt_self_component_port_get_data(
	        bt_self_component_port_input_as_self_component_port(input_of(self)));
	graph_fail(*fault ? NULL : fault);
}

/*
 * All of babeltrace2's batches have the same capacity, so one that comes in fits the one that goes
 * out.
 */
static bt_message_iterator_class_next_method_status next(bt_self_message_iterator *self,
                                                         bt_message_array_const batch,
                                                         uint64_t capacity, uint64_t *count)
{
	bt_message_array_const got;
	const bt_message_iterator_next_status status =
	        bt_message_iterator_next(bt_self_message_iterator_get_data(self), &got, count);
	if (status < 0)
		note_fault(self);
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_END;
	g_assert(*count <= capacity);
	memcpy((void *)batch, (const void *)got, *count * sizeof(void *));
	return BT_MESSAGE_ITERATOR_CLASS_NEXT_METHOD_STATUS_OK;
}

static const bt_component_class_filter *fault_filter_class(void)
{
	static bt_component_class_filter *class;
	if (class)
		return class;
	bt_message_iterator_class *iterators = bt_message_iterator_class_create(next);
	bt_message_iterator_class_set_initialize_method(iterators, start);
	bt_message_iterator_class_set_finalize_method(iterators, finish);
	class = bt_component_class_filter_create("fault_filter", iterators);
	bt_component_class_filter_set_initialize_method(class, initialize);
	bt_message_iterator_class_put_ref(iterators);
	return class;
}

const bt_port_output *fault_filter_add(bt_graph *graph, const bt_port_output *stream,
                                       GError **fault)
{
	g_autofree char *name = g_strdup_printf("fault_filter %p", (const void *)stream);
	const bt_component_filter *fault_filter;
	if (bt_graph_add_filter_component_with_initialize_method_data(
	            graph, fault_filter_class(), name, NULL, fault, BT_LOGGING_LEVEL_NONE,
	            &fault_filter) ||
	    bt_graph_connect_ports(
	            graph, stream,
	            bt_component_filter_borrow_input_port_by_index_const(fault_filter, 0), NULL))
		return NULL;
	return bt_component_filter_borrow_output_port_by_index_const(fault_filter, 0);
}
