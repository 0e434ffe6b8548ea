#include "backlog.h"

#include "calls/calls.h"

enum {
	/*
	 * A second is long enough, because the runtime writes out its records ten times a second.
	 */
	PATIENCE_NS = 1000 * 1000 * 1000,
	/*
	 * This weight is about 130 MB. Above it, the older half of the records leaves without
	 * waiting.
	 */
	MOST_WEIGHT = 1 << 21,
	MESSAGE_WEIGHT = 16,
	CALL_WEIGHT = 4,
};

struct backlog backlog_new(void)
{
	return (struct backlog){.records = g_array_new(FALSE, FALSE, sizeof(struct pending))};
}

static struct pending *record_at(const struct backlog *backlog, unsigned index)
{
	return &g_array_index(backlog->records, struct pending, index);
}

void pending_clear_call(const struct pending *record)
{
	g_free((char *)record->call->values);
	g_free(record->call);
}

void backlog_clear(struct backlog *backlog)
{
	for (unsigned i = backlog->next; i < backlog->records->len; i++) {
		bt_message_put_ref(record_at(backlog, i)->message);
		if (pending_is_call(record_at(backlog, i)))
			pending_clear_call(record_at(backlog, i));
	}
	g_array_unref(backlog->records);
}

static size_t weight_of(const struct pending *record)
{
	return record->message ? MESSAGE_WEIGHT : pending_is_call(record) ? CALL_WEIGHT : 1;
}

void backlog_add(struct backlog *backlog, struct pending record)
{
	backlog->late += !record.message && record.time < backlog->reached;
	record.time = MAX(record.time, backlog->reached);
	backlog->weight += weight_of(&record);
	g_array_append_val(backlog->records, record);
}

static int earliest_first(const void *left, const void *right)
{
	const struct pending *a = left, *b = right;
	return (a->time > b->time) - (a->time < b->time);
}

/*
 * To keep the cost down, the records are sorted only once for each PATIENCE_NS. GLib's sort is
 * stable.
 */
void backlog_release(struct backlog *backlog, uint64_t now)
{
	if (now - MIN(now, backlog->sorted_at) < PATIENCE_NS && backlog->weight < MOST_WEIGHT)
		return;
	g_array_remove_range(backlog->records, 0, backlog->next);
	g_array_sort(backlog->records, earliest_first);
	backlog->sorted_at = now;
	for (backlog->next = backlog->ready = 0; backlog->ready < backlog->records->len;
	     backlog->ready++) {
		const struct pending *record = record_at(backlog, backlog->ready);
		if (now - MIN(now, record->time) < PATIENCE_NS &&
		    backlog->weight <= MOST_WEIGHT / 2)
			break;
		backlog->weight -= weight_of(record);
		backlog->reached = record->time;
	}
}

const struct pending *backlog_take(struct backlog *backlog)
{
	return backlog->next < backlog->ready ? record_at(backlog, backlog->next++) : NULL;
}
