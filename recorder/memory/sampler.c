#include "sampler.h"

#include "gauge.h"
#include "model/model.h"
#include "recorder/proc.h"

#include <sys/mman.h>

enum { LONGEST_WAIT_MS = 999, MOST_UNOPENED_US = 60 * G_USEC_PER_SEC, MOST_UNOPENED = 4096 };

struct sampled {
	uint32_t index;
	gint64 claimed_at;
	struct ring_slot *slot;     /* null until the process has opened it */
	struct memory_gauge *gauge; /* null if the process cannot be seen from here */
	bool is_gone;
};

/* What the ring's reader has not fetched yet. */
struct mailbox {
	GArray *samples;
	struct memory_sample latest; /* a reading that no sample has, unless its time is 0 */
};

struct memory_sampler {
	struct ring_file *file;
	GThread *thread;
	_Atomic bool stops;
	uint32_t claimed;
	unsigned first; /* who gets the budget first in the next round */
	GPtrArray *processes;
	struct memory_budget budget;
	GMutex lock;           /* guards the mailboxes */
	GHashTable *mailboxes; /* by the index of the slot */
};

static void sampled_free(void *data)
{
	struct sampled *process = data;
	if (process->slot)
		munmap(process->slot, sizeof *process->slot);
	memory_gauge_free(process->gauge);
	g_free(process);
}

static void mailbox_free(void *mailbox)
{
	g_array_unref(((struct mailbox *)mailbox)->samples);
	g_free(mailbox);
}

static void post(struct memory_sampler *sampler, const struct sampled *process,
                 const struct memory_sample *sample, bool is_sample)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sampler->lock);
	struct mailbox *mailbox =
	        g_hash_table_lookup(sampler->mailboxes, GUINT_TO_POINTER(process->index));
	if (mailbox && is_sample)
		g_array_append_vals(mailbox->samples, sample, 1);
	if (mailbox)
		mailbox->latest = is_sample ? (struct memory_sample){0} : *sample;
}

GArray *memory_sampler_fetch(struct memory_sampler *sampler, uint32_t index, bool is_final)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sampler->lock);
	struct mailbox *mailbox = g_hash_table_lookup(sampler->mailboxes, GUINT_TO_POINTER(index));
	if (mailbox && is_final && mailbox->latest.time)
		g_array_append_val(mailbox->samples, mailbox->latest);
	GArray *samples = mailbox && mailbox->samples->len ? g_array_copy(mailbox->samples) : NULL;
	if (samples)
		g_array_set_size(mailbox->samples, 0);
	if (is_final)
		g_hash_table_remove(sampler->mailboxes, GUINT_TO_POINTER(index));
	return samples;
}

static void open_slot(struct memory_sampler *sampler, struct sampled *process)
{
	struct ring_slot copy;
	const int64_t offset = ring_slot_offset(process->index);
	ring_file_read(sampler->file, offset, &copy, sizeof copy);
	struct ring_slot *slot = copy.state == RING_UNUSED
	                                 ? MAP_FAILED
	                                 : mmap(NULL, sizeof *slot, PROT_READ | PROT_WRITE,
	                                        MAP_SHARED, sampler->file->descriptor, offset);
	if (slot == MAP_FAILED) {
		process->is_gone = g_get_monotonic_time() - process->claimed_at > MOST_UNOPENED_US;
		return;
	}
	process->slot = slot;
	if (slot->pid <= 0 || !slot->pid_space || slot->pid_space != proc_own_pid_space())
		return;
	process->gauge = memory_gauge_new(slot->pid, false);
	struct mailbox mailbox = {.samples =
	                                  g_array_new(FALSE, FALSE, sizeof(struct memory_sample))};
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sampler->lock);
	g_hash_table_insert(sampler->mailboxes, GUINT_TO_POINTER(process->index),
	                    g_memdup2(&mailbox, sizeof mailbox));
}

/* A faulty program may have overwritten the count of claims, so the unopened slots are limited. */
static void find_new_processes(struct memory_sampler *sampler)
{
	const uint32_t claimed = sampler->file->head->claimed;
	unsigned unopened = 0;
	FOR_EACH (const struct sampled, process, sampler->processes)
		unopened += !process->slot;
	for (; unopened < MOST_UNOPENED && sampler->claimed < MIN(claimed, sampler->file->slots);
	     unopened++) {
		const struct sampled process = {sampler->claimed++,
		                                .claimed_at = g_get_monotonic_time()};
		g_ptr_array_add(sampler->processes, g_memdup2(&process, sizeof process));
	}
	FOR_EACH (struct sampled, process, sampler->processes)
		if (!process->slot)
			open_slot(sampler, process);
}

static void take_last_sample(struct memory_sampler *sampler, const struct sampled *process)
{
	struct memory_sample sample;
	if (process->gauge && memory_gauge_read_last(process->gauge, &sampler->budget, &sample))
		post(sampler, process, &sample, true);
}

/* Answering is a cost of ending a process, and must not slow the readings of the others. */
static void answer_requests(struct memory_sampler *sampler)
{
	const int64_t spent = sampler->budget.spent_ns, began = proc_own_thread_ns();
	find_new_processes(sampler);
	FOR_EACH (struct sampled, process, sampler->processes) {
		uint32_t wish = RING_WANTS_LAST_SAMPLE;
		if (!process->slot || process->slot->sampling != wish)
			continue;
		take_last_sample(sampler, process);
		atomic_compare_exchange_strong(&process->slot->sampling, &wish, RING_NOT_SAMPLED);
		futex_wake(&process->slot->sampling);
	}
	sampler->budget.spent_ns = spent + proc_own_thread_ns() - began;
}

/* Once the ring's reader is done with a slot, it frees the pages, and the slot reads as zeros. */
static bool is_sampled(const struct sampled *process)
{
	return process->gauge && process->slot->state == RING_OPEN &&
	       process->slot->sampling == RING_SAMPLED;
}

/* A reading counts only if the process had not begun an exec by the end of it. */
static void read_gauge(struct memory_sampler *sampler, const struct sampled *process)
{
	struct memory_sample sample;
	const bool is_sample = memory_gauge_read(process->gauge, &sampler->budget, &sample);
	if ((is_sample || memory_gauge_rest(process->gauge, &sample)) &&
	    process->slot->sampling != RING_NOT_SAMPLED)
		post(sampler, process, &sample, is_sample);
}

static bool has_mailbox(struct memory_sampler *sampler, const struct sampled *process)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&sampler->lock);
	return g_hash_table_contains(sampler->mailboxes, GUINT_TO_POINTER(process->index));
}

static bool is_over(struct memory_sampler *sampler, const struct sampled *process)
{
	return process->is_gone || (process->gauge && !has_mailbox(sampler, process)) ||
	       (process->slot && process->slot->state != RING_OPEN);
}

static void read_gauges(struct memory_sampler *sampler)
{
	GPtrArray *processes = sampler->processes;
	for (unsigned i = processes->len; i-- > 0;)
		if (is_over(sampler, processes->pdata[i]))
			g_ptr_array_remove_index_fast(processes, i);
	sampler->first++;
	for (unsigned i = 0; i < processes->len; i++) {
		const struct sampled *process =
		        processes->pdata[(sampler->first + i) % processes->len];
		if (is_sampled(process))
			read_gauge(sampler, process);
	}
}

static void *sample(void *data)
{
	struct memory_sampler *sampler = data;
	struct ring_head *head = sampler->file->head;
	ring_file_survive_truncation();
	for (gint64 due = 0;;) {
		const uint32_t bell = head->sampler_bell;
		const bool stops = sampler->stops;
		head->has_sampler = !stops;
		answer_requests(sampler);
		if (stops)
			break;
		if (g_get_monotonic_time() >= due) {
			read_gauges(sampler);
			due = g_get_monotonic_time() +
			      (gint64)memory_budget_pause(&sampler->budget) * 1000;
		}
		const gint64 rest_ms = (due - g_get_monotonic_time()) / 1000 + 1;
		futex_wait(&head->sampler_bell, bell, CLAMP(rest_ms, 1, LONGEST_WAIT_MS));
	}
	FOR_EACH (const struct sampled, process, sampler->processes)
		if (is_sampled(process))
			take_last_sample(sampler, process);
	return NULL;
}

struct memory_sampler *memory_sampler_start(struct ring_file *file)
{
	struct memory_sampler *sampler = g_new0(struct memory_sampler, 1);
	sampler->file = file;
	sampler->processes = g_ptr_array_new_with_free_func(sampled_free);
	sampler->mailboxes = g_hash_table_new_full(NULL, NULL, NULL, mailbox_free);
	file->head->has_sampler = true;
	sampler->thread = g_thread_new("memory", sample, sampler);
	return sampler;
}

void memory_sampler_stop(struct memory_sampler *sampler)
{
	sampler->stops = true;
	sampler->file->head->sampler_bell++;
	futex_wake(&sampler->file->head->sampler_bell);
	g_thread_join(sampler->thread);
}

void memory_sampler_free(struct memory_sampler *sampler)
{
	g_ptr_array_unref(sampler->processes);
	g_hash_table_unref(sampler->mailboxes);
	g_free(sampler);
}
