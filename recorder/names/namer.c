#include "namer.h"

#include "asker.h"
#include "held_files.h"
#include "recorder/kept_record.h"
#include "recorder/notice.h"
#include "recorder/ring_file.h"
#include "trace_pass.h"

#include <unistd.h>

enum {
	TICK_US = 100 * 1000,
	/* A file is let go this long after it was last mapped. Its records have been seen by then.
	 */
	GRACE_US = 5 * G_USEC_PER_SEC,
	/* A chore takes at most this small a share of the time, and is done less often with age. */
	REST_PER_WORK = 20,
	AGE_PER_REST = 10,
	LEAST_PASS_REST_US = 500 * 1000,
	LONGEST_PASS_REST_US = 60 * G_USEC_PER_SEC,
	LONGEST_LOOK_REST_US = G_USEC_PER_SEC,
};

struct queued {
	struct need need;
	bool is_last;
};

/* Something that the thread does again and again. */
struct chore {
	gint64 least_rest, longest_rest, due;
};

static struct {
	struct namer_settings settings;
	GThread *thread;
	GAsyncQueue *queue;
	struct needs *needs;
	_Atomic bool stops, has_had_process;
	gint64 started_at;
	GMutex lock;      /* of the next one */
	GHashTable *pids; /* by identity; 0 stands for a process that we cannot look at */
} namer;

static void enqueue(G_GNUC_UNUSED void *data, const struct need *need)
{
	struct queued *queued = g_new(struct queued, 1);
	*queued = (struct queued){*need, false};
	queued->need.record = need->record ? kept_record(need->record) : NULL;
	g_async_queue_push(namer.queue, queued);
}

/* A short program waits for this at its end, so its files are held before they can be removed. */
void namer_take(uint64_t process, pid_t pid, const struct record *record)
{
	if (!namer.thread)
		return;
	if (record->kind == RECORD_PROCESS_START) {
		namer.has_had_process = true;
		if (pid && !(record->process_start.flags & WIRE_START_FORKED))
			held_files_add_process(pid);
		g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&namer.lock);
		g_hash_table_insert(namer.pids, GSIZE_TO_POINTER(process), GINT_TO_POINTER(pid));
	}
	if (record->kind == RECORD_MODULE && record->module.path)
		held_files_add(record->module.path);
	if (needs_arise_from(record->kind))
		needs_take(namer.needs, process, (uint64_t)g_get_real_time() * 1000, record);
}

void namer_end_process(uint64_t process)
{
	if (!namer.thread)
		return;
	needs_end_process(namer.needs, process);
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&namer.lock);
	g_hash_table_remove(namer.pids, GSIZE_TO_POINTER(process));
}

static void add_children(pid_t parent, GQueue *pids)
{
	g_autofree char *folder = g_strdup_printf("/proc/%d/task", parent);
	g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
	for (const char *name; threads && (name = g_dir_read_name(threads));) {
		g_autofree char *path = g_build_filename(folder, name, "children", NULL),
		                *text = NULL;
		g_file_get_contents(path, &text, NULL, NULL);
		pid_t child;
		for (char *at = text; at && (child = (pid_t)g_ascii_strtoll(at, &at, 10)) > 0;)
			g_queue_push_tail(pids, GINT_TO_POINTER(child));
	}
}

/* Holds the files that the processes have loaded by now. Returns false if it could not see all. */
static bool look_at_processes(bool has_unseen_records)
{
	GQueue pids = G_QUEUE_INIT;
	bool sees_all = true;
	if (namer.settings.target)
		g_queue_push_tail(&pids, GINT_TO_POINTER(namer.settings.target));
	else if (has_unseen_records || !namer.has_had_process)
		add_children(getpid(), &pids);
	for (const GList *each = pids.head; each && !namer.settings.target; each = each->next)
		add_children(GPOINTER_TO_INT(each->data), &pids);
	g_mutex_lock(&namer.lock);
	GHashTableIter each;
	g_hash_table_iter_init(&each, namer.pids);
	for (void *pid; g_hash_table_iter_next(&each, NULL, &pid);)
		g_queue_push_tail(&pids, pid);
	g_mutex_unlock(&namer.lock);
	while (pids.length) {
		const pid_t pid = GPOINTER_TO_INT(g_queue_pop_head(&pids));
		sees_all &= pid != 0;
		if (pid)
			held_files_add_process(pid);
	}
	return sees_all;
}

/* Another user's process cannot reach the ring, and LTTng gives its events a folder of their own.
 */
static bool has_unseen_records(void)
{
	g_autofree char *folder = g_build_filename(namer.settings.trace, "ust", "uid", NULL);
	g_autoptr(GDir) users = namer.settings.has_ring ? g_dir_open(folder, 0, NULL) : NULL;
	for (const char *name; users && (name = g_dir_read_name(users));)
		if (g_ascii_strtoull(name, NULL, 10) != getuid())
			return true;
	return !namer.settings.has_ring;
}

static void chore_done(struct chore *chore, gint64 start)
{
	const gint64 now = g_get_monotonic_time(),
	             rest = CLAMP((now - namer.started_at) / AGE_PER_REST, chore->least_rest,
	                          chore->longest_rest);
	chore->due = now + MAX(rest, (now - start) * REST_PER_WORK);
}

struct chores {
	struct chore look, pass;
	gint64 looked_at; /* when all the processes' files were last held anew */
};

/* The queue must have been empty at `now`, so no need is waiting for a file that is let go. */
static void do_chores(struct chores *chores, gint64 now)
{
	if (now < chores->look.due)
		return;
	const bool needs_pass = has_unseen_records();
	if (look_at_processes(needs_pass))
		chores->looked_at = now;
	chore_done(&chores->look, now);
	if (needs_pass && (namer.settings.is_flight || now < chores->pass.due))
		return;
	if (needs_pass) {
		const bool succeeded = trace_pass_run(namer.settings.trace, getpid(),
		                                      namer.settings.most, &namer.stops);
		chore_done(&chores->pass, now);
		if (!succeeded)
			return;
	}
	held_files_release(chores->looked_at - GRACE_US);
}

static void flush(struct asker *asker)
{
	g_autoptr(GError) error = NULL;
	if (!asker_flush(asker, &error))
		notice("warning: " LACKS_NAMES ": %s", error->message);
}

static void *serve(G_GNUC_UNUSED void *data)
{
	struct model *model = model_new();
	struct asker *asker = asker_new(
	        model, namer.settings.is_flight ? namer.settings.work_folder : namer.settings.trace,
	        namer.settings.most);
	struct chores chores = {.look = {TICK_US, LONGEST_LOOK_REST_US, 0},
	                        .pass = {LEAST_PASS_REST_US, LONGEST_PASS_REST_US,
	                                 namer.started_at + LEAST_PASS_REST_US}};
	ring_file_survive_truncation(); /* a program's file may be cut short while it is mapped */
	for (gint64 flush_at = 0;;) {
		g_autofree struct queued *queued = g_async_queue_timeout_pop(namer.queue, TICK_US);
		if (queued && queued->is_last)
			break;
		if (queued) {
			asker_take(asker, &queued->need);
			g_free((void *)queued->need.record);
		}
		const gint64 now = g_get_monotonic_time();
		if (now >= flush_at) {
			flush(asker);
			flush_at = now + TICK_US;
		}
		if (g_async_queue_length(namer.queue) <= 0)
			do_chores(&chores, now);
	}
	flush(asker);
	if (namer.settings.is_flight)
		trace_pass_copy_names(namer.settings.trace, getpid());
	asker_free(asker);
	model_free(model);
	return NULL;
}

void namer_start(const struct namer_settings *settings)
{
	held_files_prefer_copies();
	namer.settings = *settings;
	namer.queue = g_async_queue_new();
	namer.needs = needs_new(enqueue, NULL);
	namer.pids = g_hash_table_new(NULL, NULL);
	namer.started_at = g_get_monotonic_time();
	namer.thread = g_thread_new("names", serve, NULL);
}

void namer_finish(void)
{
	if (!namer.thread)
		return;
	namer.stops = true;
	g_async_queue_push(namer.queue,
	                   g_memdup2(&(struct queued){.is_last = true}, sizeof(struct queued)));
	g_thread_join(g_steal_pointer(&namer.thread));
	if (has_unseen_records() &&
	    !trace_pass_run(namer.settings.trace, getpid(), namer.settings.most, NULL))
		notice("warning: " TRACE_PASS_FAILURE);
	g_async_queue_unref(namer.queue);
	needs_free(namer.needs);
	g_hash_table_unref(namer.pids);
}
