#include "process_filter.h"

#include "failure.h"
#include "format/wire.h"

enum { MOST_NAMES_SHOWN = 10 };

struct process_filter {
	char *const *patterns;
	bool takes_parts;
	GHashTable *is_left_out; /* by identity */
	GHashTable *verdicts;    /* by pid, that of the latest process */
	GPtrArray *programs;     /* the distinct names of those that were left out */
	unsigned kept_count, left_count;
	bool awaits_runtime; /* the latest start was that of a snapshot from outside */
};

struct process_filter *process_filter_new(char *const *patterns, bool takes_parts)
{
	const struct process_filter filter = {patterns, takes_parts, g_hash_table_new(NULL, NULL),
	                                      g_hash_table_new(NULL, NULL),
	                                      .programs = g_ptr_array_new_with_free_func(g_free)};
	return g_memdup2(&filter, sizeof filter);
}

void process_filter_free(struct process_filter *filter)
{
	if (!filter)
		return;
	g_hash_table_unref(filter->is_left_out);
	g_hash_table_unref(filter->verdicts);
	g_ptr_array_unref(filter->programs);
	g_free(filter);
}

static bool matches(const char *pattern, bool takes_parts, const struct process_start_event *start)
{
	guint64 pid;
	if (strcmp(pattern, start->program) == 0)
		return true;
	if (g_ascii_string_to_unsigned(pattern, 10, 0, G_MAXUINT64, &pid, NULL))
		return pid == start->pid;
	g_autofree char *expression = g_strdup_printf(takes_parts ? "%s" : "^(?:%s)$", pattern),
	                *name = g_utf8_make_valid(start->program, -1),
	                *glob = g_utf8_make_valid(pattern, -1);
	g_autoptr(GRegex) regex = g_regex_new(expression, G_REGEX_RAW, 0, NULL);
	return g_pattern_match_simple(glob, name) ||
	       (takes_parts && strstr(start->program, pattern)) ||
	       (regex && g_regex_match(regex, start->program, 0, NULL));
}

/*
 * A snapshot from outside calls a program by its file, and the runtime by its first argument. So
 * the two parts of one process share the verdict of whichever came first.
 */
static bool judge(struct process_filter *filter, const struct process_start_event *start)
{
	void *pid = GSIZE_TO_POINTER(start->pid), *verdict;
	const bool joins = start->flags & WIRE_START_JOINS,
	           is_known = (joins || filter->awaits_runtime) &&
	                      g_hash_table_lookup_extended(filter->verdicts, pid, NULL, &verdict);
	filter->awaits_runtime = joins && !is_known;
	if (is_known)
		return verdict;
	bool is_chosen = false;
	for (char *const *pattern = filter->patterns; *pattern; pattern++)
		is_chosen |= matches(*pattern, filter->takes_parts, start);
	g_hash_table_insert(filter->verdicts, pid, GINT_TO_POINTER(is_chosen));
	*(is_chosen ? &filter->kept_count : &filter->left_count) += 1;
	if (!is_chosen && filter->programs->len <= MOST_NAMES_SHOWN &&
	    !g_ptr_array_find_with_equal_func(filter->programs, start->program, g_str_equal, NULL))
		g_ptr_array_add(filter->programs, g_strdup(start->program));
	return is_chosen;
}

bool process_filter_takes(struct process_filter *filter, uint64_t identity,
                          const struct process_start_event *start)
{
	void *key = GSIZE_TO_POINTER(identity);
	if (!filter || start->flags & WIRE_START_MISSED)
		return true;
	if (!g_hash_table_contains(filter->is_left_out, key))
		g_hash_table_insert(filter->is_left_out, key,
		                    GINT_TO_POINTER(!judge(filter, start)));
	return !g_hash_table_lookup(filter->is_left_out, key);
}

/* The events of other providers do not say which program wrote them, so they are left out. */
bool process_filter_admits(struct process_filter *filter, const struct event_type *type,
                           const struct event *event)
{
	if (!filter)
		return true;
	if (type->fields == process_start_fields)
		return process_filter_takes(filter, event->values.process,
		                            &event->values.process_start);
	return g_str_has_prefix(type->name, "gclife:") &&
	       !g_hash_table_lookup(filter->is_left_out, GSIZE_TO_POINTER(event->values.process));
}

bool process_filter_is_fruitless(const struct process_filter *filter)
{
	return filter && filter->left_count && !filter->kept_count;
}

static char *programs_left_out(const struct process_filter *filter)
{
	GString *text = g_string_new(NULL);
	for (unsigned i = 0; i < filter->programs->len; i++)
		g_string_append_printf(text, "%s%s", i ? ", " : "",
		                       i < MOST_NAMES_SHOWN ? (char *)filter->programs->pdata[i]
		                                            : "and others");
	return g_string_free(text, FALSE);
}

/* The recorder's counts are those of all its processes, so they cannot show a loss among a few. */
bool process_filter_explain(const struct process_filter *filter, struct model *model,
                            GError **error)
{
	if (!filter || !filter->left_count)
		return true;
	g_autofree char *programs = programs_left_out(filter);
	if (!filter->kept_count)
		return fail(error, "no process matches --process; the trace has %s", programs);
	model_say(model->notes, "--process leaves out %u of the %u processes: %s.",
	          filter->left_count, filter->left_count + filter->kept_count, programs);
	model->counts.born = model->counts.gone = 0;
	model->final_counts.born = model->final_counts.gone = 0;
	return true;
}
