#include "spans.h"

#define LEFT_OUT UINT_MAX

static GArray *open_calls(struct spans *spans, const struct process *process, uint32_t thread)
{
	/* The model has one of these for each thread of each process. */
	struct thread *key = process_thread((struct process *)process, thread);
	GArray *calls = g_hash_table_lookup(spans->open, key);
	if (!calls)
		g_hash_table_insert(spans->open, key,
		                    calls = g_array_new(FALSE, FALSE, sizeof(unsigned)));
	return calls;
}

static void entered(void *data, const struct process *process, uint32_t thread,
                    const struct traced_function *function, uint64_t time)
{
	struct spans *spans = data;
	const unsigned index = spans->kept->len < spans->most ? spans->kept->len : LEFT_OUT;
	g_array_append_val(open_calls(spans, process, thread), index);
	if (index == LEFT_OUT)
		spans->left_out++;
	else
		g_array_append_vals(spans->kept, &(struct span){process, function, time, 0, thread},
		                    1);
}

static void left(void *data, const struct process *process, uint32_t thread,
                 G_GNUC_UNUSED const struct traced_function *function, uint64_t time)
{
	struct spans *spans = data;
	GArray *calls = open_calls(spans, process, thread);
	if (!calls->len)
		return;
	const unsigned index = g_array_index(calls, unsigned, calls->len - 1);
	g_array_set_size(calls, calls->len - 1);
	if (index != LEFT_OUT)
		g_array_index(spans->kept, struct span, index).end = time;
}

struct spans *spans_new(unsigned most, struct call_observer *observer)
{
	struct spans *spans = g_new(struct spans, 1);
	*spans = (struct spans){
	        .kept = g_array_new(FALSE, FALSE, sizeof(struct span)),
	        .most = most,
	        .open = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref)};
	*observer = (struct call_observer){entered, left, spans};
	return spans;
}

void spans_free(struct spans *spans)
{
	g_array_unref(spans->kept);
	g_hash_table_unref(spans->open);
	g_free(spans);
}
