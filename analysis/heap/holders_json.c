/* The holders as JSON. gclife-holders(1) lists the keys; they are only ever added to. */
#include "answer.h"
#include "holder_names.h"
#include "text/json.h"

json_t *amounts_json(const GArray *amounts, unsigned most)
{
	json_t *array = json_array();
	for (unsigned i = 0; i < MIN(amounts->len, most); i++) {
		const struct amount *amount = &g_array_index(amounts, struct amount, i);
		json_array_append_new(array, json_pack("{ss sI sI}", "name", amount->name,
		                                       "objects", exact_number(amount->objects),
		                                       "bytes", exact_number(amount->bytes)));
	}
	return array;
}

json_t *holder_sharers_json(const struct holder *group)
{
	json_t *names = json_array();
	FOR_EACH (const struct holder, sharer, group->sharers)
		json_array_append_new(names, json_string(sharer->name));
	return names;
}

static json_t *holder_json(const struct holder *holder)
{
	json_t *value = holder->sharers
	                        ? json_pack("{so sI sI}", "holders", holder_sharers_json(holder),
	                                    "objects", exact_number(holder->objects), "bytes",
	                                    exact_number(holder->bytes))
	                        : json_pack("{ss ss sI sI}", "name", holder->name, "kind",
	                                    holder->kind, "objects", exact_number(holder->objects),
	                                    "retained_bytes", exact_number(holder->bytes));
	json_object_update_new(
	        value, holder->kind == holder_kind_object
	                       ? json_pack("{ss? sb sb sI sI}", "field", holder->field, "recursive",
	                                   holder->is_recursive, "spare", holder->is_spare,
	                                   "own_objects", exact_number(holder->own_objects),
	                                   "own_bytes", exact_number(holder->own_bytes))
	                       : json_pack("{so}", "also_reached_from",
	                                   amounts_json(holder->passers_by, UINT_MAX)));
	return value;
}

/* Sets `key` to the list, and the same key with `_left_out` to the number of those that it lacks.
 */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by the depth of the holders */
static void set_list(json_t *object, const char *key, const GPtrArray *holders, unsigned most)
{
	g_autofree char *rest = g_strconcat(key, "_left_out", NULL);
	json_t *list = json_array();
	for (unsigned i = 0; i < MIN(holders->len, most); i++) {
		const struct holder *holder = holders->pdata[i];
		json_t *value = holder_json(holder);
		set_list(value, "children", holder->children, most);
		json_array_append_new(list, value);
	}
	json_object_set_new(object, rest, json_integer(holders->len - MIN(holders->len, most)));
	json_object_set_new(object, key, list);
}

json_t *holders_json_value(const struct holders *holders, unsigned most)
{
	json_t *value = why_heading_json(holders->why);
	json_object_update_new(value,
	                       json_pack("{sI sI}", "objects", exact_number(holders->objects),
	                                 "bytes", exact_number(holders->bytes)));
	set_list(value, "holders", holders->roots, most);
	set_list(value, "shared", holders->shared, most);
	return value;
}
