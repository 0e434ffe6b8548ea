#include "keeper.h"

#include "format/heap_wire.h"
#include "kept_files.h"
#include "notice.h"
#include "reader/compressed.h"
#include "reader/stored.h"
#include "summary_file.h"
#include "text/text.h"

#include <glib/gstdio.h>
#include <stdatomic.h>

enum {
	LOOK_US = 100 * 1000,
	/* A summary is written again when the run has grown by one part in PARTS_OF_RUN. */
	PARTS_OF_RUN = 16,
	SHORTEST_INTERVAL_US = G_USEC_PER_SEC,
	LONGEST_INTERVAL_US = 60 * G_USEC_PER_SEC,
	/* The interval is also at least this many times the time that the summary took. */
	REST_FACTOR = 50,
	LEAST_ROOM = 8 * 1024,
	/* The first flush after a request may have begun before it. */
	FLUSHES_FOR_REQUEST = 2,
};

struct order {
	enum { ORDER_ADD, ORDER_SNAPSHOT, ORDER_END, ORDER_STOP } kind;
	struct counted *process;
	GByteArray *entries; /* of a snapshot */
	struct kept_snapshot snapshot;
};

struct followed {
	struct counted *process;
	gint64 added_at, due_at;
	uint64_t most_sites, unkept_size;
	bool has_ended; /* and all of its snapshots have been written */
};

struct keeper {
	bool is_flight, has_warned, has_warned_of_size;
	struct shares shares;
	char *request;
	struct kept_files *files;
	GArray *followed;
	GAsyncQueue *orders;
	GThread *thread;
	_Atomic uint64_t flushes;
	uint64_t awaited_flush; /* 0 unless a request is waiting */
};

static void warn_once(struct keeper *keeper, const GError *error)
{
	if (!keeper->has_warned)
		notice("warning: the summaries and snapshots may be out of date: %s",
		       error->message);
	keeper->has_warned = true;
}

static struct kept_process process_of(int32_t pid, const struct summary_head *head)
{
	return (struct kept_process){pid, head->process, head->start_time,
	                             head->is_final ? MAX(head->time, 1) : 0};
}

static void write_summary(struct keeper *keeper, struct followed *followed)
{
	const gint64 start = g_get_monotonic_time();
	struct counted_copy copy = counted_copy(followed->process, true);
	copy.head.unkept_size = followed->unkept_size;
	/* A summary is on the disk twice while it is replaced. */
	const uint64_t room = MAX(keeper->shares.summaries / 2 / keeper->followed->len, LEAST_ROOM);
	g_autoptr(GBytes) bytes = copy.head.start_time
	                                  ? summary_file_new(&copy, followed->process->names, room,
	                                                     &followed->most_sites)
	                                  : NULL;
	g_autoptr(GError) error = NULL;
	const struct kept_process process = process_of(copy.pid, &copy.head);
	if (bytes && !kept_files_put_summary(keeper->files, &process, bytes, &error))
		warn_once(keeper, error);
	counted_copy_clear(&copy);
	const gint64 now = g_get_monotonic_time(),
	             interval = CLAMP((now - followed->added_at) / PARTS_OF_RUN,
	                              SHORTEST_INTERVAL_US, LONGEST_INTERVAL_US);
	followed->due_at = now + MAX(interval, REST_FACTOR * (now - start));
}

static void write_summaries(struct keeper *keeper, bool writes_all)
{
	const gint64 now = g_get_monotonic_time();
	for (unsigned i = 0; i < keeper->followed->len;) {
		struct followed *followed = &g_array_index(keeper->followed, struct followed, i);
		const bool is_due = writes_all || followed->has_ended ||
		                    (!keeper->is_flight && now >= followed->due_at);
		if (is_due)
			write_summary(keeper, followed);
		if (followed->has_ended)
			g_array_remove_index(keeper->followed, i);
		else
			i++;
	}
}

static void refuse_snapshot(struct keeper *keeper, struct followed *followed, size_t size)
{
	followed->unkept_size = MAX(followed->unkept_size, size);
	if (!keeper->has_warned_of_size)
		notice("warning: a snapshot of %s is not kept, because --rotate leaves only %s for "
		       "snapshots",
		       text_bytes((double)size).text,
		       text_bytes((double)keeper->shares.snapshots).text);
	keeper->has_warned_of_size = true;
}

static void write_snapshot(struct keeper *keeper, struct followed *followed,
                           const struct order *order)
{
	g_autoptr(GBytes) bytes = compressed_new(order->entries);
	g_autoptr(GError) error = NULL;
	g_mutex_lock(&order->process->lock);
	const struct kept_process process =
	        process_of(order->process->counts.pid, &order->process->counts.head);
	g_mutex_unlock(&order->process->lock);
	if (!keeper->is_flight && g_bytes_get_size(bytes) > keeper->shares.snapshots)
		refuse_snapshot(keeper, followed, g_bytes_get_size(bytes));
	else if (!kept_files_put_snapshot(keeper->files, &process, &order->snapshot, bytes, &error))
		warn_once(keeper, error);
}

static struct followed *followed_for(const struct keeper *keeper, const struct counted *process)
{
	struct followed *followed = &g_array_index(keeper->followed, struct followed, 0);
	while (followed->process != process)
		followed++;
	return followed;
}

/* Carries out an order and frees it. Returns false for the order to stop. */
static bool obey(struct keeper *keeper, struct order *given)
{
	g_autofree struct order *order = given;
	const gint64 now = g_get_monotonic_time();
	if (order->kind == ORDER_ADD) {
		const struct followed followed = {order->process, now,
		                                  .due_at = now + SHORTEST_INTERVAL_US};
		g_array_append_val(keeper->followed, followed);
	} else if (order->kind == ORDER_SNAPSHOT) {
		write_snapshot(keeper, followed_for(keeper, order->process), order);
		g_byte_array_unref(order->entries);
	} else if (order->kind == ORDER_END) {
		followed_for(keeper, order->process)->has_ended = true;
	}
	return order->kind != ORDER_STOP;
}

/* Returns true once the ring's thread has read all that came before a dump's request. */
static bool has_ripe_request(struct keeper *keeper)
{
	if (!keeper->awaited_flush && keeper->is_flight &&
	    g_file_test(keeper->request, G_FILE_TEST_EXISTS))
		keeper->awaited_flush = keeper->flushes + FLUSHES_FOR_REQUEST;
	return keeper->awaited_flush && keeper->flushes >= keeper->awaited_flush;
}

static void *keep(void *data)
{
	struct keeper *keeper = data;
	for (bool goes_on = true; goes_on;) {
		struct order *order = g_async_queue_timeout_pop(keeper->orders, LOOK_US);
		const bool is_asked = has_ripe_request(keeper);
		if (!order) /* a snapshot may have come just before the request was ripe */
			order = g_async_queue_try_pop(keeper->orders);
		for (; order; order = g_async_queue_try_pop(keeper->orders))
			goes_on &= obey(keeper, order);
		write_summaries(keeper, is_asked || !goes_on);
		if (is_asked || !goes_on) {
			g_unlink(keeper->request);
			keeper->awaited_flush = 0;
		}
	}
	return NULL;
}

static void clear_followed(void *followed)
{
	counted_unref(((struct followed *)followed)->process);
}

struct keeper *keeper_start(const char *folder, const struct shares *shares, bool is_flight)
{
	struct keeper *keeper = g_new0(struct keeper, 1);
	keeper->is_flight = is_flight;
	keeper->shares = *shares;
	keeper->request = g_build_filename(folder, KEEPER_REQUEST, NULL);
	keeper->files = kept_files_new(folder, keeper->shares.summaries, keeper->shares.snapshots);
	keeper->followed = g_array_new(FALSE, FALSE, sizeof(struct followed));
	g_array_set_clear_func(keeper->followed, clear_followed);
	keeper->orders = g_async_queue_new();
	if (keeper->is_flight)
		g_mkdir(folder, 0700);
	keeper->thread = g_thread_new("keeper", keep, keeper);
	return keeper;
}

static void send_order(struct keeper *keeper, struct order order)
{
	g_async_queue_push(keeper->orders, g_memdup2(&order, sizeof order));
}

void keeper_stop(struct keeper *keeper)
{
	if (!keeper)
		return;
	send_order(keeper, (struct order){.kind = ORDER_STOP});
	g_thread_join(keeper->thread);
	g_async_queue_unref(keeper->orders);
	g_array_unref(keeper->followed);
	kept_files_free(keeper->files);
	g_free(keeper->request);
	g_free(keeper);
}

void keeper_add(struct keeper *keeper, struct counted *process)
{
	send_order(keeper, (struct order){ORDER_ADD, .process = counted_ref(process)});
}

void keeper_end(struct keeper *keeper, struct counted *process)
{
	send_order(keeper, (struct order){ORDER_END, .process = process});
}

void keeper_take_snapshot(struct keeper *keeper, struct counted *process,
                          const struct record *record)
{
	const struct heap_record *packet = &record->heap;
	if (!packet->sequence || !process->snapshot || process->snapshot->len > G_MAXINT) {
		const struct stored head = {.name = ENTRY_HEAD, {process->counts.head.process}};
		g_clear_pointer(&process->snapshot, g_byte_array_unref);
		stored_put(process->snapshot = g_byte_array_new(), &head);
	}
	stored_put_record(process->snapshot, record);
	if (!record->length || *(const uint8_t *)record->bytes != HEAP_END)
		return;
	const uint64_t marked = record->kind == RECORD_PEAK ? MAX(packet->marked_bytes, 1) : 0;
	send_order(keeper, (struct order){ORDER_SNAPSHOT,
	                                  process,
	                                  g_steal_pointer(&process->snapshot),
	                                  {packet->snapshot, marked}});
}

void keeper_note_flush(struct keeper *keeper)
{
	keeper->flushes++;
}
