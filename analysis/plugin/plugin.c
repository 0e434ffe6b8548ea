/* Declares the plugin and its two components to babeltrace2. */
#include "components.h"

#include <glib.h>

/* CTF 2 needs version 1 of the message protocol, which changes nothing that the components use. */
static bt_component_class_get_supported_mip_versions_method_status
add_versions(bt_integer_range_set_unsigned *versions)
{
	return (int)bt_integer_range_set_unsigned_add_range(versions, 0,
	                                                    MIN(bt_get_maximal_mip_version(), 1));
}

static bt_component_class_get_supported_mip_versions_method_status
expand_versions(G_GNUC_UNUSED bt_self_component_class_filter *class,
                G_GNUC_UNUSED const bt_value *parameters, G_GNUC_UNUSED void *data,
                G_GNUC_UNUSED bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	return add_versions(versions);
}

static bt_component_class_get_supported_mip_versions_method_status
sink_versions(G_GNUC_UNUSED bt_self_component_class_sink *class,
              G_GNUC_UNUSED const bt_value *parameters, G_GNUC_UNUSED void *data,
              G_GNUC_UNUSED bt_logging_level level, bt_integer_range_set_unsigned *versions)
{
	return add_versions(versions);
}

BT_PLUGIN_MODULE();
BT_PLUGIN(gclife);
BT_PLUGIN_DESCRIPTION("Lifetimes of objects in programs that use the Boehm collector");
BT_PLUGIN_LICENSE("MIT");

BT_PLUGIN_FILTER_COMPONENT_CLASS(expand, expand_next);
BT_PLUGIN_FILTER_COMPONENT_CLASS_DESCRIPTION(expand, "Expand packed events into plain ones.");
BT_PLUGIN_FILTER_COMPONENT_CLASS_HELP(expand, "See babeltrace2-plugin-gclife(7).");
BT_PLUGIN_FILTER_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(expand, expand_versions);
BT_PLUGIN_FILTER_COMPONENT_CLASS_INITIALIZE_METHOD(expand, expand_initialize);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_INITIALIZE_METHOD(expand, expand_start);
BT_PLUGIN_FILTER_COMPONENT_CLASS_MESSAGE_ITERATOR_CLASS_FINALIZE_METHOD(expand, expand_finish);

BT_PLUGIN_SINK_COMPONENT_CLASS(report, sink_consume);
BT_PLUGIN_SINK_COMPONENT_CLASS_DESCRIPTION(report, "Print the report of lifetimes.");
BT_PLUGIN_SINK_COMPONENT_CLASS_HELP(report, "See babeltrace2-plugin-gclife(7).");
BT_PLUGIN_SINK_COMPONENT_CLASS_GET_SUPPORTED_MIP_VERSIONS_METHOD(report, sink_versions);
BT_PLUGIN_SINK_COMPONENT_CLASS_INITIALIZE_METHOD(report, sink_initialize);
BT_PLUGIN_SINK_COMPONENT_CLASS_GRAPH_IS_CONFIGURED_METHOD(report, sink_start);
BT_PLUGIN_SINK_COMPONENT_CLASS_FINALIZE_METHOD(report, sink_finalize);
