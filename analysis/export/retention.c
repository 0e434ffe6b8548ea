#include "retention.h"

#include "heap/answer.h"
#include "heap/spare.h"
#include "page.h"
#include "page_holders.h"
#include "text/json.h"

enum { MOST_CAVEATS = 10, PATH_BUDGET = 300 * 1000 /* bytes */ };

static json_t *path_json(const struct why *why, const struct step *last)
{
	g_autoptr(GPtrArray) steps = path_steps(last);
	json_t *list = json_array();
	FOR_EACH (const struct step, step, steps) {
		g_autoptr(GString) fields = g_string_new(NULL);
		step_append_fields(fields, step);
		json_array_append_new(list, json_pack("[oos]", page_text(step->name),
		                                      page_text(fields->str),
		                                      step->cause.holder ? "suspect"
		                                      : step->container  ? "in spare capacity"
		                                                         : ""));
	}
	g_autofree char *cause = path_cause(last) ? cause_sentence(why, path_cause(last))
	                         : path_container(last)
	                                 ? g_strdup(spare_explanation(path_container(last)))
	                                 : NULL;
	return json_pack("{so so* sI sI}", "steps", list, "cause", cause ? page_text(cause) : NULL,
	                 "objects", whole_number((double)last->objects), "bytes",
	                 whole_number((double)last->bytes));
}

static json_t *paths_json(const struct why *why)
{
	size_t budget = PATH_BUDGET;
	struct answer rest = why_answer(why, NULL);
	g_autoptr(GPtrArray) paths = rest.paths;
	json_t *list = json_array();
	FOR_EACH (const struct step, last, paths) {
		if (!page_append(list, path_json(why, last), &budget))
			break;
		rest.objects -= last->objects;
		rest.bytes -= last->bytes;
	}
	const size_t left_out = paths->len - json_array_size(list);
	if (left_out)
		json_array_append_new(list, json_pack("{s[[oss]] sI sI sb}", "steps",
		                                      json_sprintf("(%zu more)", left_out), "", "",
		                                      "objects", whole_number((double)rest.objects),
		                                      "bytes", whole_number((double)rest.bytes),
		                                      "rest", true));
	return list;
}

/* Adds the sentences that are not in `shown`, which the top of the page already has. */
static void add_own(json_t *list, const char *label, const GPtrArray *own, GPtrArray *shown)
{
	FOR_EACH (const char, sentence, own)
		if (json_array_size(list) < MOST_CAVEATS &&
		    !g_ptr_array_find_with_equal_func(shown, sentence, g_str_equal, NULL))
			json_array_append_new(list, json_sprintf("%s: %s", label, sentence));
}

json_t *retention_json(struct model *model, struct symbols *symbols, const struct page_rows *rows)
{
	bool has_snapshot = false;
	FOR_EACH (struct process, process, model->processes)
		has_snapshot |= process->has_snapshot;
	if (!has_snapshot)
		return json_null();
	g_autoptr(GError) error = NULL;
	struct why *why = why_new(
	        model, &(struct why_choice){.depth = PAGE_HOLDER_DEPTH, .needs_no_retained = true},
	        symbols, &error);
	if (!why)
		return json_pack("{ss s[o] s[] s[]}", "moment", "", "caveats",
		                 json_sprintf("INCOMPLETE: %s", error->message), "paths",
		                 "holders");
	g_autoptr(GString) moment = g_string_new(NULL);
	json_t *caveats = json_array();
	why_append_moment(moment, why);
	add_own(caveats, "INCOMPLETE", why->problems, model->problems);
	add_own(caveats, "Note", why->notes, model->notes);
	json_t *all = json_pack("{so sb so so so}", "moment", page_text(moment->str), "at_exit",
	                        why_is_at_exit(why), "caveats", caveats, "paths", paths_json(why),
	                        "holders", page_holders_json(why->holders, rows));
	why_free(why);
	return all;
}
