/* The methods of filter.gclife.expand and sink.gclife.report. See babeltrace2-plugin-gclife(7). */
#ifndef GCLIFE_COMPONENTS_H
#define GCLIFE_COMPONENTS_H

#include <babeltrace2/babeltrace.h>

bt_component_class_initialize_method_status
expand_initialize(bt_self_component_filter *self,
                  bt_self_component_filter_configuration *configuration, const bt_value *parameters,
                  void *data);
bt_message_iterator_class_initialize_method_status
expand_start(bt_self_message_iterator *self, bt_self_message_iterator_configuration *configuration,
             bt_self_component_port_output *port);
bt_message_iterator_class_next_method_status expand_next(bt_self_message_iterator *self,
                                                         bt_message_array_const batch,
                                                         uint64_t capacity, uint64_t *count);
void expand_finish(bt_self_message_iterator *self);

bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self, bt_self_component_sink_configuration *configuration,
                const bt_value *parameters, void *data);
bt_component_class_sink_graph_is_configured_method_status sink_start(bt_self_component_sink *self);
bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self);
void sink_finalize(bt_self_component_sink *self);

#endif
