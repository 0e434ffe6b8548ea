/* The paths as JSON. gclife-why(1) lists the keys; they are only ever added to. */
#include "answer.h"
#include "text/json.h"

static const char *const root_kinds[ROOT_KINDS] = {
        "uncollectable",  "global",    "registered",      "stack",
        "mark_procedure", "collector", "finalizer_cycle", "unknown"};

/* Only a damaged trace can claim more than fits. */
static json_int_t number(uint64_t value)
{
	return (json_int_t)MIN(value, (uint64_t)INT64_MAX);
}

static json_t *step_json(const struct step *step)
{
	g_autoptr(GPtrArray) fields = step_fields(step->fields);
	g_autoptr(GPtrArray) repeats = step_fields(step->repeats);
	return json_pack("{ss ss? so so sI sI sI sb sb sb}", "type", step->name, "declared_type",
	                 step->declared, "fields", texts_json(fields), "repeats_through",
	                 texts_json(repeats), "objects", number(step->objects), "bytes",
	                 number(step->bytes), "retained_bytes", number(step->retained), "suspect",
	                 step->cause.holder != NULL, "interior", step->interior > 0, "checked",
	                 !step->unchecked);
}

static json_t *cause_json(const struct why *why, const struct cause *cause)
{
	return cause ? json_pack("{ss ss? ss}", "holder", cause->holder, "field", cause->field,
	                         "cure", cause_cure(why, cause))
	             : json_null();
}

static json_t *path_json(const struct why *why, const struct step *last)
{
	g_autoptr(GPtrArray) steps = path_steps(last);
	const struct step *root = steps->pdata[0];
	json_t *via = json_array(), *details = json_array();
	FOR_EACH (const struct step, step, steps) {
		if (step == root)
			continue;
		json_array_append_new(via, json_string(step->name));
		json_array_append_new(details, step_json(step));
	}
	return json_pack("{ss so sI sI sb sI sb ss sI so so}", "root", root->name, "via", via,
	                 "objects", number(last->objects), "bytes", number(last->bytes), "suspect",
	                 last->is_suspect, "retained_bytes", number(last->retained), "complete",
	                 !why->problems->len, "root_kind", root_kinds[root->root_kind],
	                 "root_retained_bytes", number(root->retained), "cause",
	                 cause_json(why, path_cause(last)), "steps", details);
}

static json_t *snapshots_json(const struct why *why)
{
	json_t *array = json_array();
	FOR_EACH (const struct chosen, chosen, why->chosen) {
		const struct process *process = chosen->process;
		const struct snapshot *snapshot = chosen->snapshot;
		json_array_append_new(array, json_pack("{si ss sI sI sb sb sI sI}", "pid",
		                                       process->pid, "program", process->program,
		                                       "number", number(chosen->ordinal), "taken",
		                                       number(process->snapshots->len), "at_exit",
		                                       snapshot->at_exit, "at_peak",
		                                       chosen->is_peak, "time_ns",
		                                       number(snapshot->time - process->first_time),
		                                       "pause_ns", number(snapshot->pause)));
	}
	return array;
}

json_t *why_json_value(const struct why *why, const char *type, unsigned most_paths)
{
	const struct answer answer = why_answer(why, type);
	g_autoptr(GPtrArray) all = answer.paths;
	json_t *paths = json_array();
	for (unsigned i = 0; i < MIN(all->len, most_paths); i++)
		json_array_append_new(paths, path_json(why, all->pdata[i]));
	return json_pack("{sb so so so ss? sI sI sI so}", "complete", !why->problems->len,
	                 "problems", texts_json(why->problems), "notes", texts_json(why->notes),
	                 "snapshots", snapshots_json(why), "type", answer.type, "objects",
	                 number(answer.objects), "bytes", number(answer.bytes), "paths_left_out",
	                 number(all->len - json_array_size(paths)), "paths", paths);
}
