/* The calls as JSON. gclife-calls(1) lists the keys; they are only ever added to. */
#include "call_table.h"
#include "functions.h"
#include "text/json.h"

static json_t *number(uint64_t value)
{
	return json_integer((json_int_t)MIN(value, INT64_MAX));
}

static json_t *number_if(bool is_known, uint64_t value)
{
	return is_known ? number(value) : json_null();
}

static json_t *counters_json(const struct call_table *table, const struct call_row *row)
{
	json_t *counters = json_object();
	for (unsigned i = 0;
	     row->measured.calls && !row->lacks_counters && i < table->counter_count; i++)
		json_object_set_new(
		        counters, table->counters[i],
		        json_pack("{so so}", "own", number(row->measured.own.of[COST_COUNTERS + i]),
		                  "total", number(row->measured.total.of[COST_COUNTERS + i])));
	return counters;
}

static json_t *row_json(const struct call_table *table, const struct call_row *row)
{
	const struct traced_function *function = row->function;
	const uint64_t *own = row->measured.own.of, *total = row->measured.total.of;
	const bool has_time = row->measured.calls, has_objects = has_time && table->has_objects;
	g_autofree char *label = function_label(function);
	json_t *object = json_pack(
	        "{ss ss ss so ss? so so so so so so so so so so so}", "name", function->name,
	        "label", label, "module", function->module, "arity",
	        number_if(function->arity >= 0, (uint64_t)function->arity), "file",
	        *function->file ? function->file : NULL, "line",
	        number_if(function->line, function->line), "calls", number(row->calls), "measured",
	        number(row->measured.calls), "own_ns", number_if(has_time, own[COST_WALL]),
	        "total_ns", number_if(has_time, total[COST_WALL]), "cpu_ns",
	        number_if(has_time && table->has_cpu, total[COST_CPU]), "own_objects",
	        number_if(has_objects, own[COST_OBJECTS]), "objects",
	        number_if(has_objects, total[COST_OBJECTS]), "own_bytes",
	        number_if(has_objects, own[COST_BYTES]), "bytes",
	        number_if(has_objects, total[COST_BYTES]), "counters", counters_json(table, row));
	if (row->thread)
		json_object_update_new(
		        object, json_pack("{si so}", "pid", row->thread->process->pid, "thread",
		                          number_if(row->thread->id, row->thread->id)));
	return object;
}

static json_t *rows_json(const struct call_table *table)
{
	json_t *array = json_array();
	FOR_EACH_ITEM (const struct call_row, row, table->rows) {
		json_t *object = row_json(table, row);
		json_object_update_new(
		        object, json_pack("{so so so so}", "counted", number(row->counted), "timed",
		                          number(row->timed), "traced", number(row->traced),
		                          "unwound", number(row->unwound)));
		json_array_append_new(array, object);
	}
	return array;
}

static json_t *tree_json(const struct call_table *table)
{
	json_t *array = json_array();
	FOR_EACH_ITEM (const struct call_row, row, table->tree) {
		json_t *object = row_json(table, row);
		json_object_set_new(object, "depth", number(row->depth));
		json_array_append_new(array, object);
	}
	return array;
}

char *call_table_json(const struct call_table *table)
{
	const struct model *model = table->model;
	return finish_json(json_pack("{sb so so so so so}", "complete", model_is_complete(model),
	                             "lost_events", number(model->lost_events), "problems",
	                             texts_json(model->problems), "notes", texts_json(model->notes),
	                             "rows", rows_json(table), "tree", tree_json(table)));
}
