/* The component sink.gclife.report. Like cli/, it is a front end, so it may print. */
#include "components.h"
#include "failure.h"
#include "findings/findings.h"
#include "hosts/unmangle.h"
#include "input.h"

#include <errno.h>
#include <stdio.h>

struct sink {
	struct input input;
	enum grouping grouping;
	bool is_json;
	unsigned most_rows;
	GError *error;
};

static bool read_parameter(struct sink *sink, const char *key, const bt_value *value)
{
	if (strcmp(key, "by") == 0 && bt_value_is_string(value))
		return grouping_named(bt_value_string_get(value), &sink->grouping, &sink->error);
	if (strcmp(key, "json") == 0 && bt_value_is_bool(value)) {
		sink->is_json = bt_value_bool_get(value);
		return true;
	}
	const int64_t top =
	        bt_value_is_signed_integer(value) ? bt_value_integer_signed_get(value) : -1;
	if (strcmp(key, "top") != 0 || top < 0)
		return fail(&sink->error, "'%s' is not one of by=WHAT, json=yes and top=N", key);
	sink->most_rows = top ? (unsigned)MIN(top, UINT_MAX) : UINT_MAX;
	return true;
}

static bt_value_map_foreach_entry_const_func_status
take_parameter(const char *key, const bt_value *value, void *sink)
{
	return read_parameter(sink, key, value)
	               ? BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_OK
	               : BT_VALUE_MAP_FOREACH_ENTRY_CONST_FUNC_STATUS_INTERRUPT;
}

bt_component_class_initialize_method_status
sink_initialize(bt_self_component_sink *self,
                G_GNUC_UNUSED bt_self_component_sink_configuration *configuration,
                const bt_value *parameters, G_GNUC_UNUSED void *data)
{
	bt_self_component *component = bt_self_component_sink_as_self_component(self);
	struct sink sink = {.most_rows = REPORT_ROWS};
	bt_value_map_foreach_entry_const(parameters, take_parameter, &sink);
	g_autoptr(GError) error = sink.error;
	if (error ? !input_fail(component, error->message)
	          : bt_self_component_sink_add_input_port(self, INPUT_PORT, NULL, NULL) != 0)
		return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	input_start(&sink.input, component, &(struct interests){.tags = sink.grouping == BY_TAG});
	bt_self_component_set_data(component, g_memdup2(&sink, sizeof sink));
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static struct sink *sink_of(bt_self_component_sink *self)
{
	return bt_self_component_get_data(bt_self_component_sink_as_self_component(self));
}

bt_component_class_sink_graph_is_configured_method_status sink_start(bt_self_component_sink *self)
{
	return (int)bt_message_iterator_create_from_sink_component(
	        self, bt_self_component_sink_borrow_input_port_by_name(self, INPUT_PORT),
	        &sink_of(self)->input.iterator);
}

static void take(void *input, const bt_message *message)
{
	messages_take(&((struct input *)input)->messages, message);
	bt_message_put_ref(message);
}

static bool print(const struct sink *sink, GError **error)
{
	if (!sink->input.model->processes->len)
		return !model_blames_damage(sink->input.model, "events of gclife's", error) &&
		       fail(error, "the trace holds no events of gclife's");
	struct report *report = report_new(sink->input.model, sink->grouping, host_unmangle, error);
	if (!report)
		return false;
	findings_add(report, (char *[]){"DIR", NULL}); /* a sink is not told the folders */
	g_autofree char *text = sink->is_json ? NULL : report_text(report, sink->most_rows);
	const bool is_written =
	        text ? fwrite(text, strlen(text), 1, stdout) : report_json(report, stdout);
	report_free(report);
	return (is_written && fflush(stdout) == 0) ||
	       fail(error, "cannot write the output: %s", g_strerror(errno));
}

bt_component_class_sink_consume_method_status sink_consume(bt_self_component_sink *self)
{
	struct sink *sink = sink_of(self);
	const bt_message_iterator_next_status status = input_read(&sink->input, take, &sink->input);
	g_autoptr(GError) error = NULL;
	if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_END || print(sink, &error))
		return (int)status;
	input_fail(sink->input.component, error->message);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
}

void sink_finalize(bt_self_component_sink *self)
{
	input_clear(&sink_of(self)->input);
	g_free(sink_of(self));
}
