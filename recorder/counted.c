#include "counted.h"

#include "memory_history.h"

#include <math.h>

struct counted *counted_new(uint64_t identity, struct record_log *names, bool keeps_moments)
{
	struct counted *process = g_atomic_rc_box_new0(struct counted);
	process->names = record_log_ref(names);
	process->keeps_moments = keeps_moments;
	g_mutex_init(&process->lock);
	live_counts_start(&process->counts, identity);
	moments_start(&process->moments);
	process->memory = g_array_new(FALSE, FALSE, sizeof(struct memory_sample));
	return process;
}

struct counted *counted_ref(struct counted *process)
{
	return g_atomic_rc_box_acquire(process);
}

static void clear(void *data)
{
	struct counted *process = data;
	record_log_unref(process->names);
	g_mutex_clear(&process->lock);
	live_counts_clear(&process->counts);
	moments_clear(&process->moments);
	g_array_unref(process->memory);
	g_clear_pointer(&process->snapshot, g_byte_array_unref);
}

void counted_unref(void *process)
{
	g_atomic_rc_box_release_full(process, clear);
}

bool counted_take(struct counted *process, const struct record *record, uint64_t time,
                  struct record *total)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&process->lock);
	struct live_counts *counts = &process->counts;
	const bool has_settled = live_counts_settle(counts, record);
	if (has_settled)
		*total = RECORD(live_total, .number = counts->settled.number,
		                .bytes = (uint64_t)llround(MAX(counts->live_bytes, 0)));
	if (has_settled && process->keeps_moments)
		moments_consider(&process->moments, counts);
	/* What main() holds is dead at the exit, so the program's own last collection is kept too.
	 */
	if (record->kind == RECORD_COLLECTION && record->collection.census &&
	    process->keeps_moments)
		moments_keep(&process->moments, counts);
	if (record->kind == RECORD_MEMORY)
		memory_history_add(process->memory, &MEMORY_SAMPLE_OF(&record->memory));
	live_counts_take(counts, record, time);
	return has_settled;
}

void counted_lose(struct counted *process)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&process->lock);
	process->counts.figures.losses++;
}

void counted_close(struct counted *process)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&process->lock);
	live_counts_close(&process->counts);
	g_clear_pointer(&process->snapshot, g_byte_array_unref);
}

bool counted_is_closed(struct counted *process)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&process->lock);
	return process->counts.head.is_final;
}

struct counted_copy counted_copy(struct counted *process, bool with_moments)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&process->lock);
	const struct live_counts *counts = &process->counts;
	struct counted_copy copy = {counts->pid,
	                            counts->head,
	                            counts->figures,
	                            g_array_copy(counts->groups),
	                            g_ptr_array_new_with_free_func(g_free),
	                            with_moments ? moments_copy(&process->moments, counts) : NULL,
	                            g_array_copy(process->memory)};
	for (unsigned i = 0; i < counts->tags->len; i++)
		g_ptr_array_add(copy.tags, g_strdup(counts->tags->pdata[i]));
	copy.head.losses = counts->figures.losses;
	copy.head.most_bytes = MAX(copy.head.most_bytes, (uint64_t)counts->most_bytes);
	return copy;
}

void counted_copy_clear(struct counted_copy *copy)
{
	g_array_unref(copy->groups);
	g_array_unref(copy->memory);
	g_ptr_array_unref(copy->tags);
	g_clear_pointer(&copy->moments, g_array_unref);
}
