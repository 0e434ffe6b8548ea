#include "live_view.h"

#include "live.h"
#include "reader/replay.h"

struct viewed {
	struct live_process shown; /* must come first */
	struct counted *counted;
	struct event_state state;
	uint64_t names_read; /* a position in counted->names */
};

struct live_view {
	struct live *live;
	GPtrArray *viewed; /* all the processes */
	GPtrArray *shown;  /* those of them that have written their start */
};

static struct viewed *viewed_new(struct counted *counted)
{
	struct viewed *viewed = g_new0(struct viewed, 1);
	viewed->counted = counted_ref(counted);
	viewed->state.model = model_new();
	viewed->shown.process = model_process(viewed->state.model, 0, 0);
	viewed->shown.rows = g_array_new(FALSE, FALSE, sizeof(struct live_row));
	return viewed;
}

static void viewed_free(void *data)
{
	struct viewed *viewed = data;
	if (viewed->shown.free_data)
		viewed->shown.free_data(viewed->shown.data);
	g_array_unref(viewed->shown.rows);
	model_free(viewed->state.model);
	event_state_clear(&viewed->state);
	counted_unref(viewed->counted);
	g_free(viewed);
}

struct live_view *live_view_new(struct live *live)
{
	const struct live_view view = {live, g_ptr_array_new_with_free_func(viewed_free),
	                               g_ptr_array_new()};
	return g_memdup2(&view, sizeof view);
}

void live_view_free(struct live_view *view)
{
	if (!view)
		return;
	g_ptr_array_unref(view->shown);
	g_ptr_array_unref(view->viewed);
	g_free(view);
}

static void take_name(const struct record *record, void *data)
{
	static const struct reader_extension *const none[] = {NULL};
	struct viewed *viewed = data;
	const struct event event = {.machine = g_get_host_name(),
	                            .time = (uint64_t)g_get_real_time() * 1000};
	replay_record(&viewed->state, none, event, record);
}

/* The names are read after the counts, so that they include every site that has been counted. */
static void update(struct viewed *viewed)
{
	struct live_process *shown = &viewed->shown;
	struct counted_copy copy = counted_copy(viewed->counted, false);
	viewed->names_read =
	        record_log_read(viewed->counted->names, viewed->names_read, take_name, viewed);
	shown->process->identity = copy.head.process;
	shown->figures = copy.figures;
	shown->has_ended = copy.head.is_final;
	g_autoptr(GPtrArray) tags = g_ptr_array_new();
	FOR_EACH (const char, tag, copy.tags)
		g_ptr_array_add(tags, (void *)model_text(viewed->state.model, tag));
	g_array_set_size(shown->rows, 0);
	FOR_EACH_ITEM (const struct live_group, group, copy.groups) {
		struct site *site = process_site(shown->process, group->site);
		if (!site)
			site = process_add_lost_site(shown->process, group->site);
		const struct live_row row = {
		        site,         tags->pdata[group->tag], group->born,
		        group->bytes, group->live.objects,     group->live.bytes};
		if (row.born > 0)
			g_array_append_val(shown->rows, row);
	}
	counted_copy_clear(&copy);
}

const GPtrArray *live_view_update(struct live_view *view)
{
	for (unsigned i = view->viewed->len; i-- > 0;)
		if (((struct viewed *)view->viewed->pdata[i])->shown.has_ended)
			g_ptr_array_remove_index(view->viewed, i);
	g_autoptr(GPtrArray) begun = live_take_new(view->live);
	for (unsigned i = 0; i < begun->len; i++)
		g_ptr_array_add(view->viewed, viewed_new(begun->pdata[i]));
	g_ptr_array_set_size(view->shown, 0);
	FOR_EACH (struct viewed, viewed, view->viewed) {
		update(viewed);
		if (viewed->shown.process->started)
			g_ptr_array_add(view->shown, &viewed->shown);
	}
	return view->shown;
}
