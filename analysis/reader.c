#include "reader.h"

#include "audit.h"
#include "failure.h"
#include "graph.h"
#include "messages.h"
#include "traces.h"

enum { BATCHES_PER_PROGRESS = 64 };

struct reading {
	struct messages messages;
	reader_progress *progress;
	struct time_range range;
	unsigned batches;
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

static bool judge(struct model *model, const GError *refusal, const GError *damage, GError **error)
{
	if (refusal)
		return fail(error, "%s", refusal->message);
	if (!model->processes->len && damage)
		return fail(error, "the trace cannot be read: %s", damage->message);
	if (!model->processes->len)
		return fail(error, "the trace holds no events of gclife's. Was the program built "
		                   "with --trace, and run while the session was started?");
	if (damage)
		model_say(model->problems, "The trace could be read only in part: %s",
		          damage->message);
	audit(model);
	return true;
}

struct model *reader_read(char *const *folders, const struct interests *interests,
                          reader_progress *progress, GError **error)
{
	g_autoptr(GPtrArray) traces = traces_find(folders, error);
	if (!traces)
		return NULL;
	struct model *model = model_new();
	if (interests)
		model->interests = *interests;
	struct reading reading = {.progress = progress};
	g_autoptr(GError) damage = NULL;
	messages_start(&reading.messages, model);
	graph_run(traces, progress ? &reading.range : NULL, take_batch, &reading, &damage);
	if (!judge(model, reading.messages.state.refusal, damage, error))
		g_clear_pointer(&model, model_free);
	messages_clear(&reading.messages);
	return model;
}
