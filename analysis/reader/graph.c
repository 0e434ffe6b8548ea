#include "graph.h"

#include "failure.h"
#include "fault_filter.h"
#include "metadata.h"

#include <signal.h>

/* babeltrace2's plugins and component classes, which are loaded only once. */
static struct {
	const bt_plugin *ctf, *utils;
	const bt_component_class_source *source;
	const bt_component_class_filter *muxer;
} classes;

static volatile sig_atomic_t is_decoding;

bool graph_is_decoding(void)
{
	return is_decoding;
}

struct graph {
	GPtrArray *parameters; /* of each source */
	bt_graph *graph;
	graph_consumer *consume;
	void *data;
	GError *fault; /* of the first stream that ended early */
};

static const bt_plugin *find_plugin(const char *name)
{
	const bt_plugin *plugin = NULL;
	bt_plugin_find(name, BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin);
	bt_current_thread_clear_error();
	return plugin;
}

static bool find_classes(GError **error)
{
	bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
	if (!classes.ctf && (classes.ctf = find_plugin("ctf")) &&
	    (classes.utils = find_plugin("utils"))) {
		classes.source =
		        bt_plugin_borrow_source_component_class_by_name_const(classes.ctf, "fs");
		classes.muxer = bt_plugin_borrow_filter_component_class_by_name_const(classes.utils,
		                                                                      "muxer");
	}
	return (classes.source && classes.muxer) ||
	       fail(error, "babeltrace2's plugins 'ctf' and 'utils' are missing; install the "
	                   "package babeltrace2");
}

static bt_value *source_parameters(const char *trace)
{
	bt_value *parameters = bt_value_map_create(), *inputs;
	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	bt_value_array_append_string_element(inputs, trace);
	return parameters;
}

static const bt_component_class *source_class(void)
{
	return bt_component_class_source_as_component_class_const(classes.source);
}

/* CTF 2 needs a later message protocol than CTF 1.8 does, so the library is asked. */
static bool create(struct graph *graph)
{
	bt_component_descriptor_set *set = bt_component_descriptor_set_create();
	for (unsigned i = 0; i < graph->parameters->len; i++)
		bt_component_descriptor_set_add_descriptor(set, source_class(),
		                                           graph->parameters->pdata[i]);
	uint64_t version;
	if (bt_get_greatest_operative_mip_version(set, BT_LOGGING_LEVEL_NONE, &version) ==
	    BT_GET_GREATEST_OPERATIVE_MIP_VERSION_STATUS_OK)
		graph->graph = bt_graph_create(version);
	bt_component_descriptor_set_put_ref(set);
	return graph->graph;
}

static bool add_source(struct graph *graph, unsigned index, const bt_component_filter *muxer)
{
	g_autofree char *name = g_strdup_printf("source %u", index);
	const bt_component_source *source;
	if (bt_graph_add_source_component(graph->graph, classes.source, name,
	                                  graph->parameters->pdata[index], BT_LOGGING_LEVEL_NONE,
	                                  &source))
		return false;
	/* The muxer adds a free port whenever its last is connected. */
	for (uint64_t i = 0; i < bt_component_source_get_output_port_count(source); i++) {
		uint64_t last = bt_component_filter_get_input_port_count(muxer) - 1;
		const bt_port_output *stream = fault_filter_add(
		        graph->graph,
		        bt_component_source_borrow_output_port_by_index_const(source, i),
		        &graph->fault);
		if (!stream ||
		    bt_graph_connect_ports(
		            graph->graph, stream,
		            bt_component_filter_borrow_input_port_by_index_const(muxer, last),
		            NULL))
			return false;
	}
	return true;
}

static bt_graph_simple_sink_component_consume_func_status sink(bt_message_iterator *iterator,
                                                               void *data)
{
	struct graph *graph = data;
	bt_message_array_const batch;
	uint64_t count;
	bt_message_iterator_next_status status = bt_message_iterator_next(iterator, &batch, &count);
	if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
		return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_ERROR;
	is_decoding = false;
	bool goes_on = graph->consume(batch, count, graph->data);
	is_decoding = true;
	for (uint64_t i = 0; i < count; i++)
		bt_message_put_ref(batch[i]);
	return goes_on ? BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK
	               : BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_END;
}

static bool connect_all(struct graph *graph)
{
	const bt_component_filter *muxer;
	const bt_component_sink *end;
	if (bt_graph_add_filter_component(graph->graph, classes.muxer, "muxer", NULL,
	                                  BT_LOGGING_LEVEL_NONE, &muxer) ||
	    bt_graph_add_simple_sink_component(graph->graph, "gclife", NULL, sink, NULL, graph,
	                                       &end))
		return false;
	for (unsigned i = 0; i < graph->parameters->len; i++)
		if (!add_source(graph, i, muxer))
			return false;
	return !bt_graph_connect_ports(
	        graph->graph, bt_component_filter_borrow_output_port_by_index_const(muxer, 0),
	        bt_component_sink_borrow_input_port_by_index_const(end, 0), NULL);
}

static const bt_value *entry(const bt_value *map, const char *key)
{
	return map && bt_value_is_map(map) ? bt_value_map_borrow_entry_value_const(map, key) : NULL;
}

static void add_stream(struct survey *survey, const bt_value *stream)
{
	const bt_value *range = entry(stream, "range-ns");
	if (!entry(range, "begin") || !entry(range, "end"))
		return;
	const uint64_t begin = (uint64_t)bt_value_integer_signed_get(entry(range, "begin")),
	               end = (uint64_t)bt_value_integer_signed_get(entry(range, "end"));
	survey->span =
	        (struct time_range){MIN(survey->span.begin, begin), MAX(survey->span.end, end)};
	survey->common =
	        (struct time_range){MAX(survey->common.begin, begin), MIN(survey->common.end, end)};
}

bool graph_survey(const char *trace, struct survey *survey, GError **error)
{
	if (!find_classes(error) || !metadata_check(trace, bt_get_maximal_mip_version() > 0, error))
		return false;
	bt_value *parameters = source_parameters(trace);
	bt_query_executor *query =
	        bt_query_executor_create(source_class(), "babeltrace.trace-infos", parameters);
	const bt_value *traces = NULL;
	is_decoding = true;
	const bool opened =
	        bt_query_executor_query(query, &traces) == BT_QUERY_EXECUTOR_QUERY_STATUS_OK ||
	        graph_fail(error);
	is_decoding = false;
	const bt_value *streams =
	        opened && bt_value_array_get_length(traces)
	                ? entry(bt_value_array_borrow_element_by_index_const(traces, 0),
	                        "stream-infos")
	                : NULL;
	*survey = (struct survey){{UINT64_MAX, 0}, {0, UINT64_MAX}};
	for (uint64_t i = 0; streams && i < bt_value_array_get_length(streams); i++)
		add_stream(survey, bt_value_array_borrow_element_by_index_const(streams, i));
	bt_value_put_ref(traces);
	bt_query_executor_put_ref(query);
	bt_value_put_ref(parameters);
	return opened;
}

static void put_value(void *value)
{
	bt_value_put_ref(value);
}

bool graph_run(const GPtrArray *traces, graph_consumer *consume, void *data, GError **error)
{
	if (!find_classes(error))
		return false;
	g_autoptr(GPtrArray) parameters = g_ptr_array_new_with_free_func(put_value);
	for (unsigned i = 0; i < traces->len; i++)
		g_ptr_array_add(parameters, source_parameters(traces->pdata[i]));
	struct graph graph = {.parameters = parameters, .consume = consume, .data = data};
	is_decoding = true;
	const bool ran = (create(&graph) && connect_all(&graph) &&
	                  bt_graph_run(graph.graph) == BT_GRAPH_RUN_STATUS_OK) ||
	                 graph_fail(error);
	bt_graph_put_ref(graph.graph);
	is_decoding = false;
	g_autoptr(GError) fault = graph.fault;
	return ran && (!fault || fail(error, "%s", fault->message));
}
