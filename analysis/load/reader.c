#include "reader.h"

#include "extensions.h"
#include "failure.h"
#include "reader/audit.h"
#include "reader/cache.h"
#include "reader/counts.h"
#include "reader/graph.h"
#include "reader/kept.h"
#include "reader/messages.h"
#include "reader/process_filter.h"
#include "reader/salvage.h"
#include "reader/seal.h"
#include "scratch.h"
#include "symbols/binaries.h"
#include "text/text.h"

enum { BATCHES_PER_PROGRESS = 64 };

struct reading {
	struct messages messages;
	reader_progress *progress;
	struct time_range range;
	unsigned batches;
	GPtrArray *sources, *copies; /* the folders to read, and those that are scratch copies */
	GError *damage;              /* the first damage that was found */
};

static bool take_batch(const bt_message *const *batch, uint64_t count, void *data)
{
	struct reading *reading = data;
	for (uint64_t i = 0; i < count; i++)
		messages_take(&reading->messages, batch[i]);
	const struct time_range *range = &reading->range;
	if (reading->progress && ++reading->batches % BATCHES_PER_PROGRESS == 0 &&
	    range->begin < reading->messages.time && reading->messages.time < range->end)
		reading->progress((double)(reading->messages.time - range->begin) /
		                  (double)(range->end - range->begin));
	const struct model *model = reading->messages.state.model;
	return !reading->messages.state.refusal &&
	       !(model->interests.has_enough && model->interests.has_enough(model));
}

bool reader_is_decoding(void)
{
	return graph_is_decoding();
}

static void remove_copy(void *folder)
{
	scratch_remove(folder);
}

static void reading_start(struct reading *reading, struct model *model)
{
	*reading = (struct reading){.range = {UINT64_MAX, 0},
	                            .sources = g_ptr_array_new(),
	                            .copies = g_ptr_array_new_with_free_func(remove_copy)};
	messages_start(&reading->messages, model, all_extensions);
	reading->messages.windows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	reading->messages.kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, kept_free);
}

static void reading_clear(struct reading *reading)
{
	g_hash_table_unref(reading->messages.windows);
	g_hash_table_unref(reading->messages.kept);
	messages_clear(&reading->messages);
	g_ptr_array_unref(reading->sources);
	g_ptr_array_unref(reading->copies);
	g_clear_error(&reading->damage);
}

static void note_damage(struct reading *reading, GError **damage)
{
	reading->messages.state.model->is_damaged = true;
	model_say(reading->messages.state.model->problems, "The trace is damaged: %s",
	          (*damage)->message);
	if (!reading->damage)
		reading->damage = g_steal_pointer(damage);
	g_clear_error(damage);
}

static bool has_channel(const char *trace, const char *prefix)
{
	g_auto(GStrv) names = traces_files(trace);
	char **name = names;
	while (*name && !g_str_has_prefix(*name, prefix))
		name++;
	return *name;
}

static void add_source(struct reading *reading, char *trace, struct time_range window)
{
	g_ptr_array_add(reading->sources, trace);
	g_hash_table_insert(reading->messages.windows, g_canonicalize_filename(trace, NULL),
	                    g_memdup2(&window, sizeof window));
}

/*
 * Each processor's buffer overwrites its old events at its own pace, and is dumped at its own
 * moment. So deaths may be missing outside the time that all the buffers cover.
 */
static struct time_range window_of(const char *trace, const struct survey *survey)
{
	if (has_channel(trace, CHANNEL_FLIGHT "_"))
		return survey->common;
	return (struct time_range){
	        has_channel(trace, CHANNEL_ROTATED "_") ? survey->common.begin : 0, UINT64_MAX};
}

/* Returns the folder for babeltrace2 to read: the trace itself, a salvaged copy, or null. */
static char *open_trace(struct reading *reading, char *trace, struct survey *survey,
                        GError **damage)
{
	g_autoptr(GError) cause = NULL;
	g_autofree char *name = NULL;
	const bool fits = seal_check_indexes(trace, damage);
	if (fits && graph_survey(trace, survey, &cause))
		return trace;
	char *copy = salvage(trace, &name);
	if (copy)
		g_ptr_array_add(reading->copies, copy);
	if (fits && copy && name)
		fail(damage, "%s/%s could be read only in part", trace, name);
	else if (fits)
		fail(damage, "%s: %s", trace, cause->message);
	return copy && graph_survey(copy, survey, NULL) ? copy : NULL;
}

/*
 * The names lie in the folder that gclife was told to write to. That is the one above LTTng's `ust`
 * or `archives`, or above our own `snapshots`. No other folder is searched, since it may not be the
 * user's.
 */
void reader_load_names(struct model *model, const char *trace)
{
	enum { MOST_LEVELS = 6 };
	static const char *const parts[] = {"/ust", "/archives", "/snapshots", NULL};
	g_autofree char *above = g_strdup(trace);
	char *slash;
	for (int level = 0; level < MOST_LEVELS && (slash = strrchr(above, '/')); level++) {
		const bool is_top = g_strv_contains(parts, slash);
		*slash = '\0';
		g_autofree char *folder = g_strconcat(above, "/" NAMES_FOLDER, NULL);
		if (is_top)
			binaries_load_names(model, folder);
	}
}

static void add_trace(struct reading *reading, char *trace)
{
	g_autoptr(GError) broken = NULL, damage = NULL;
	struct survey survey;
	seal_check(trace, &broken);
	reading->messages.state.model->is_relayed |= traces_is_relayed(trace);
	reader_load_names(reading->messages.state.model, trace);
	counts_add(&reading->messages.state.model->counts, trace);
	char *source = open_trace(reading, trace, &survey, &damage);
	if (broken || damage)
		note_damage(reading, broken ? &broken : &damage);
	if (!source)
		return;
	struct time_range window = window_of(source, &survey);
	if (source != trace) /* a stream that was cut short need not end the others */
		window.end = UINT64_MAX;
	struct kept *kept = kept_open(reading->messages.state.model, trace);
	if (kept)
		g_hash_table_insert(reading->messages.kept, g_canonicalize_filename(source, NULL),
		                    kept);
	/* To make room for a later run, a recorder may have removed all events but the names. */
	if (kept && !has_channel(source, CHANNEL_FLIGHT "_") &&
	    !has_channel(source, CHANNEL_ROTATED "_"))
		window.begin = survey.span.end;
	add_source(reading, source, window);
	reading->range = (struct time_range){MIN(reading->range.begin, survey.span.begin),
	                                     MAX(reading->range.end, survey.span.end)};
}

static void take_kept_snapshots(G_GNUC_UNUSED void *trace, void *kept, void *state)
{
	kept_take_snapshots(kept, state, all_extensions);
}

static bool judge(const struct reading *reading, GError **error)
{
	struct model *model = reading->messages.state.model;
	if (reading->messages.state.refusal)
		return fail(error, "%s", reading->messages.state.refusal->message);
	if (!process_filter_explain(reading->messages.state.filter, model, error))
		return false;
	if (!model->processes->len && reading->damage)
		return fail(error, "the trace cannot be read, because it is damaged: %s",
		            reading->damage->message);
	if (!model->processes->len && model->window)
		return fail(error, "all of the trace's records have been overwritten");
	if (!model->processes->len)
		return fail(error,
		            "the trace holds no events of gclife's. Was the program built "
		            "with --trace, and did it allocate while the session was started?");
	audit(model, all_extensions);
	return true;
}

/* Escapes the message, because the names of files in it may contain any bytes. */
static void spell_out(GError *error)
{
	g_autofree char *message = error->message, *valid = g_utf8_make_valid(message, -1);
	GString *text = g_string_new(NULL);
	text_append_name(text, valid);
	error->message = g_string_free(text, FALSE);
}

/* The shortcuts that a reading takes. One that turns out to be wrong is dropped. */
struct attempt {
	struct interests interests;
	bool may_play;
};

/* Returns null without an error if the traces must be read again. */
static struct model *attempt_reading(char *const *folders, struct attempt *attempt,
                                     struct process_filter *filter, reader_progress *progress,
                                     GError **error)
{
	g_autoptr(GPtrArray) left_out = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) traces = traces_search(folders, left_out, error);
	if (!traces)
		return NULL;
	struct model *model = model_new();
	FOR_EACH (const char, link, left_out)
		model_say(model->notes,
		          "%s is a link that leads nowhere. If it was to a trace, that trace is "
		          "left out.",
		          link);
	model->interests = attempt->interests;
	struct reading reading;
	g_autoptr(GError) damage = NULL;
	reading_start(&reading, model);
	reading.progress = progress;
	reading.messages.state.filter = filter;
	FOR_EACH (char, trace, traces)
		add_trace(&reading, trace);
	struct cache *cache = cache_open(model, folders, reading.range, attempt->may_play);
	if (reading.sources->len && !graph_run(reading.sources, take_batch, &reading, &damage))
		note_damage(&reading, &damage);
	bool is_sound = cache_close(cache, &reading.messages.state);
	attempt->may_play &= is_sound;
	if (reading.messages.state.has_merged_too_much) {
		attempt->interests.merging = MERGE_SURE_TWINS;
		is_sound = false;
	}
	if (is_sound)
		g_hash_table_foreach(reading.messages.kept, take_kept_snapshots,
		                     &reading.messages.state);
	if (!is_sound || !judge(&reading, error))
		g_clear_pointer(&model, model_free);
	reading_clear(&reading);
	return model;
}

static struct model *read_folders(char *const *folders, struct attempt *attempt,
                                  struct process_filter *filter, reader_progress *progress,
                                  GError **error)
{
	struct model *model = NULL;
	while (!model && !*error)
		model = attempt_reading(folders, attempt, filter, progress, error);
	return model;
}

/* A pattern of --process stands for a part of a name only if no whole name matches. */
struct model *reader_read(char *const *folders, const struct interests *interests,
                          reader_progress *progress, GError **error)
{
	struct attempt attempt = {interests ? *interests : (struct interests){0}, true};
	char *const *patterns = attempt.interests.processes;
	struct process_filter *filter = patterns ? process_filter_new(patterns, false) : NULL;
	struct model *model = read_folders(folders, &attempt, filter, progress, error);
	if (process_filter_is_fruitless(filter)) {
		g_clear_error(error);
		process_filter_free(filter);
		filter = process_filter_new(patterns, true);
		model = read_folders(folders, &attempt, filter, progress, error);
	}
	process_filter_free(filter);
	if (!model)
		spell_out(*error);
	return model;
}

struct follower {
	struct reading reading;
	uint64_t time; /* 0 before the first dump */
};

struct follower *follower_new(struct model *model)
{
	struct follower *follower = g_new0(struct follower, 1);
	reading_start(&follower->reading, model);
	return follower;
}

void follower_free(struct follower *follower)
{
	reading_clear(&follower->reading);
	g_free(follower);
}

uint64_t follower_time(const struct follower *follower)
{
	return follower->time;
}

enum following follower_read(struct follower *follower, const char *folder, bool is_all,
                             GError **error)
{
	struct reading *reading = &follower->reading;
	struct survey survey;
	g_autoptr(GPtrArray) traces = traces_find((char *[]){(char *)folder, NULL}, error);
	if (!traces || !graph_survey(traces->pdata[0], &survey, error))
		return FOLLOWING_FAILED;
	if (survey.common.begin > follower->time && !is_all)
		return FOLLOWING_NEEDS_MORE;
	if (survey.common.begin > follower->time && follower->time)
		model_say(reading->messages.state.model->problems,
		          "Records were overwritten before they could be read.");
	add_source(reading, traces->pdata[0],
	           (struct time_range){follower->time + 1, survey.common.end});
	const bool ran = graph_run(reading->sources, take_batch, reading, error);
	follower->time = MAX(follower->time, survey.common.end);
	g_ptr_array_set_size(reading->sources, 0);
	g_hash_table_remove_all(reading->messages.windows);
	messages_forget_traces(&reading->messages);
	if (ran && reading->messages.state.refusal)
		g_propagate_error(error, g_error_copy(reading->messages.state.refusal));
	return ran && !reading->messages.state.refusal ? FOLLOWED : FOLLOWING_FAILED;
}
