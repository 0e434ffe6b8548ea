/* The paths as JSON. gclife-why(1) lists the keys; they are only ever added to. */
#include "answer.h"
#include "examples.h"
#include "holder_names.h"
#include "other_holders.h"
#include "spare.h"
#include "text/json.h"

/* In an interpreter, thousands of variables may reach the objects of each path. */
enum { MOST_OTHER_HOLDERS = 1000, MOST_OTHER_ROOTS = 10 };

static json_t *step_json(const struct step *step)
{
	g_autoptr(GPtrArray) fields = step_fields(step->fields);
	g_autoptr(GPtrArray) repeats = step_fields(step->repeats);
	return json_pack("{ss ss? so so sI sI sI sb sb sb sb}", "type", step->name, "declared_type",
	                 step->declared, "fields", texts_json(fields), "repeats_through",
	                 texts_json(repeats), "objects", exact_number(step->objects), "bytes",
	                 exact_number(step->bytes), "retained_bytes", exact_number(step->retained),
	                 "suspect", step->cause.holder != NULL, "interior", step->interior > 0,
	                 "checked", !step->unchecked, "spare", step->container != 0);
}

static json_t *cause_json(const struct why *why, const struct cause *cause)
{
	return cause ? json_pack("{ss ss? ss}", "holder", cause->holder, "field", cause->field,
	                         "cure", cause_cure(why, cause))
	             : json_null();
}

/* Another field counts as a holder only under the path's own root, since the others are listed. */
static json_t *others_json(const struct step *root, const struct step *last)
{
	g_autoptr(GArray) roots = other_roots(last);
	g_autoptr(GArray) referrers = other_referrers(last);
	json_t *names = json_array(), *fields = json_array();
	for (unsigned i = 0; i < MIN(roots->len, MOST_OTHER_HOLDERS); i++)
		json_array_append_new(names,
		                      json_string(g_array_index(roots, struct amount, i).name));
	FOR_EACH_ITEM (const struct referrer, referrer, referrers) {
		if (referrer->root == root)
			json_array_append_new(names, json_string(referrer->name));
		json_array_append_new(fields,
		                      json_pack("{ss sI}", "name", referrer->name, "pointers",
		                                exact_number(referrer->pointers)));
	}
	return json_pack("{so sI so so}", "other_holders", names, "other_holders_left_out",
	                 exact_number(roots->len - MIN(roots->len, MOST_OTHER_HOLDERS)),
	                 "other_roots", amounts_json(roots, MOST_OTHER_ROOTS), "other_fields",
	                 fields);
}

static json_t *spare_json(enum heap_container container)
{
	return container ? json_pack("{ss ss}", "container", spare_container_name(container),
	                             "cure", spare_explanation(container))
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
	json_t *path = json_pack("{ss so sI sI sb sI sb ss sI so so}", "root", root->name, "via",
	                         via, "objects", exact_number(last->objects), "bytes",
	                         exact_number(last->bytes), "suspect", last->is_suspect,
	                         "retained_bytes", exact_number(last->retained), "complete",
	                         !why->problems->len, "root_kind", root_kind_names[root->root_kind],
	                         "root_retained_bytes", exact_number(root->retained), "cause",
	                         cause_json(why, path_cause(last)), "steps", details);
	json_object_update_new(path, others_json(root, last));
	json_object_set_new(path, "spare_capacity", spare_json(path_container(last)));
	if (why->choice.shows_values)
		json_object_set_new(path, "values", examples_json(last));
	return path;
}

json_t *why_json_value(const struct why *why, const char *type, unsigned most_paths)
{
	const struct answer answer = why_answer(why, type);
	g_autoptr(GPtrArray) all = answer.paths;
	json_t *paths = json_array();
	for (unsigned i = 0; i < MIN(all->len, most_paths); i++)
		json_array_append_new(paths, path_json(why, all->pdata[i]));
	json_t *value =
	        answer.type ? why_heading_json(why) : holders_json_value(why->holders, most_paths);
	json_object_update_new(value, json_pack("{ss? sI sI sI so}", "type", answer.type, "objects",
	                                        exact_number(answer.objects), "bytes",
	                                        exact_number(answer.bytes), "paths_left_out",
	                                        exact_number(all->len - json_array_size(paths)),
	                                        "paths", paths));
	return value;
}
