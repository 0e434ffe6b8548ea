#include "follower.h"

#include "failure.h"
#include "gauge.h"
#include "model/resident.h"
#include "recorder/outside/ctf_writer.h"
#include "recorder/outside/snapshot.h"

#include <errno.h>
#include <glib/gstdio.h>

struct memory_follower {
	const struct target *target;
	GThread *thread;
	GMutex lock; /* guards the rest */
	GCond wakes;
	bool stops;
	struct process kept; /* only its samples are used, which the model keeps within bounds */
};

static void keep(struct memory_follower *follower, const struct memory_sample *sample)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&follower->lock);
	resident_add(&follower->kept, sample);
}

/* Returns false once the follower is to stop. */
static bool pause_for(struct memory_follower *follower, int milliseconds)
{
	const gint64 due = g_get_monotonic_time() + (gint64)milliseconds * 1000;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&follower->lock);
	while (!follower->stops && g_cond_wait_until(&follower->wakes, &follower->lock, due))
		continue;
	return !follower->stops;
}

static void *follow(void *data)
{
	struct memory_follower *follower = data;
	struct memory_gauge *gauge = memory_gauge_new(follower->target->pid, true);
	struct memory_budget budget = {0};
	struct memory_sample sample;
	do {
		if (memory_gauge_read(gauge, &budget, &sample))
			keep(follower, &sample);
	} while (pause_for(follower, memory_budget_pause(&budget)) &&
	         !target_has_ended(follower->target));
	if ((!target_has_ended(follower->target) &&
	     memory_gauge_read_last(gauge, &budget, &sample)) ||
	    memory_gauge_rest(gauge, &sample))
		keep(follower, &sample);
	memory_gauge_free(gauge);
	return NULL;
}

struct memory_follower *memory_follower_start(const struct target *target)
{
	struct memory_follower *follower = g_new0(struct memory_follower, 1);
	follower->target = target;
	follower->thread = g_thread_new("memory", follow, follower);
	return follower;
}

bool memory_follower_latest(struct memory_follower *follower, struct memory_sample *sample)
{
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&follower->lock);
	const struct resident *resident = follower->kept.resident;
	if (resident)
		*sample = resident->recent[0].time ? resident->recent[0] : resident->latest;
	return resident;
}

void memory_follower_stop(struct memory_follower *follower)
{
	g_mutex_lock(&follower->lock);
	follower->stops = true;
	g_cond_signal(&follower->wakes);
	g_mutex_unlock(&follower->lock);
	g_thread_join(follower->thread);
}

static void write_sample(struct ctf_writer *writer, const struct memory_sample *sample)
{
	const struct record record = memory_sample_record(sample);
	ctf_write(writer, &record);
}

/* The model drops some samples, so the last one carries the peak if no other does. */
bool memory_follower_write(const struct memory_follower *follower, const char *folder,
                           GError **error)
{
	const struct resident *resident = follower->kept.resident;
	if (!resident)
		return true;
	g_autofree char *parent = g_build_filename(folder, SNAPSHOTS_FOLDER, NULL),
	                *own = g_build_filename(parent, "memory-XXXXXX", NULL);
	g_mkdir(parent, 0700);
	if (!g_mkdtemp(own))
		return fail(error, "cannot write to %s: %s", folder, g_strerror(errno));
	struct ctf_writer *writer = ctf_writer_new(own, resident->latest.time, NULL);
	struct memory_sample last = resident->latest;
	uint64_t written_peak = 0;
	ctf_write(writer,
	          &RECORD(process_start, .version = WIRE_VERSION,
	                  .pid = (uint64_t)follower->target->own_pid, .flags = WIRE_START_JOINS));
	FOR_EACH_ITEM (const struct memory_sample, sample, resident->samples) {
		if (sample->time == last.time)
			continue;
		write_sample(writer, sample);
		written_peak = MAX(written_peak, sample->peak);
	}
	last.peak =
	        written_peak < resident->peak.sample.peak ? resident->peak.sample.peak : last.peak;
	write_sample(writer, &last);
	return ctf_writer_finish(writer, error);
}

void memory_follower_free(struct memory_follower *follower)
{
	if (follower && follower->kept.resident)
		follower->kept.free_resident(follower->kept.resident);
	g_free(follower);
}
