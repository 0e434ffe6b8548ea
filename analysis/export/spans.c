#include "spans.h"

#define LEFT_OUT UINT_MAX

static GArray *open_calls(struct spans *spans, const struct call_thread *thread)
{
	GArray *calls = g_hash_table_lookup(spans->open, thread);
	if (!calls)
		g_hash_table_insert(spans->open, (void *)thread,
		                    calls = g_array_new(FALSE, FALSE, sizeof(unsigned)));
	return calls;
}

static void enter(struct spans *spans, const struct call_step *step)
{
	const unsigned index = spans->kept->len < spans->most ? spans->kept->len : LEFT_OUT;
	g_array_append_val(open_calls(spans, step->thread), index);
	if (index == LEFT_OUT)
		spans->left_out++;
	else
		g_array_append_vals(spans->kept,
		                    &(struct span){step->thread->process, step->function,
		                                   step_time(step), 0, step->thread->id},
		                    1);
}

static void leave(struct spans *spans, const struct call_step *step)
{
	GArray *calls = open_calls(spans, step->thread);
	const unsigned index = g_array_index(calls, unsigned, calls->len - 1);
	g_array_set_size(calls, calls->len - 1);
	if (index != LEFT_OUT)
		g_array_index(spans->kept, struct span, index).end = step_time(step);
}

static void take(void *spans, const struct call_step *step)
{
	(step->kind == STEP_ENTERED ? enter : leave)(spans, step);
}

struct spans *spans_new(unsigned most, struct call_observer *observer)
{
	struct spans *spans = g_new(struct spans, 1);
	*spans = (struct spans){
	        .kept = g_array_new(FALSE, FALSE, sizeof(struct span)),
	        .most = most,
	        .open = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
	*observer = (struct call_observer){take, spans};
	return spans;
}

void spans_free(struct spans *spans)
{
	g_array_unref(spans->kept);
	g_hash_table_unref(spans->open);
	g_free(spans);
}
