#include "live.h"

/* If nobody looks at the view, only so many of the processes that have ended wait for it. */
enum { MOST_UNSEEN = 256 };

struct live {
	struct keeper *keeper; /* may be null */
	bool has_view;
	GMutex lock;
	GPtrArray *unseen; /* the struct counted that the view has not yet taken */
};

struct live *live_new(struct keeper *keeper, bool has_view)
{
	struct live *live = g_new0(struct live, 1);
	live->keeper = keeper;
	live->has_view = has_view;
	g_mutex_init(&live->lock);
	live->unseen = g_ptr_array_new_with_free_func(counted_unref);
	return live;
}

void live_stop(struct live *live)
{
	if (live)
		keeper_stop(g_steal_pointer(&live->keeper));
}

void live_free(struct live *live)
{
	if (!live)
		return;
	live_stop(live);
	g_ptr_array_unref(live->unseen);
	g_mutex_clear(&live->lock);
	g_free(live);
}

static void offer_to_view(struct live *live, struct counted *process)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
	for (unsigned i = 0; i < live->unseen->len && live->unseen->len >= MOST_UNSEEN;) {
		if (counted_is_closed(live->unseen->pdata[i]))
			g_ptr_array_remove_index(live->unseen, i);
		else
			i++;
	}
	g_ptr_array_add(live->unseen, counted_ref(process));
}

struct counted *live_open(struct live *live, uint64_t identity, struct record_log *names)
{
	struct counted *process = counted_new(identity, names, live->keeper);
	if (live->keeper)
		keeper_add(live->keeper, process);
	if (live->has_view)
		offer_to_view(live, process);
	return process;
}

bool live_take(struct live *live, struct counted *process, const struct record *record,
               const struct lttng_module *lttng, struct emitter *emitter)
{
	struct record total;
	const bool has_settled = counted_take(process, record, emitter->time, &total);
	if (!live->keeper)
		return false;
	if (has_settled)
		lttng->write(emitter, &total);
	if (!record_is(record->kind, EVENT_OF_SNAPSHOTS))
		return false;
	keeper_take_snapshot(live->keeper, process, record);
	return true;
}

void live_close(struct live *live, struct counted *process)
{
	counted_close(process);
	if (live->keeper)
		keeper_end(live->keeper, process);
	counted_unref(process);
}

void live_note_flush(struct live *live)
{
	if (live && live->keeper)
		keeper_note_flush(live->keeper);
}

GPtrArray *live_take_new(struct live *live)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&live->lock);
	GPtrArray *taken = live->unseen;
	live->unseen = g_ptr_array_new_with_free_func(counted_unref);
	return taken;
}
