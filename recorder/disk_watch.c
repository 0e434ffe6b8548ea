#include "disk_watch.h"

#include "notice.h"
#include "ring_file.h"

#include <signal.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
	LOOK_US = 50 * 1000,
	KEPT_US = 60 * G_USEC_PER_SEC,
	MOST_PER_LOOK = 16 << 20, /* bytes that a process without a meter may write meanwhile */
};

struct disk_watch {
	const char *folder;
	int64_t buffered;
	struct meter *meter;
	GAsyncQueue *orders; /* any item in this queue stops the thread */
	GThread *thread;
};

/* A file system that states no size counts as unlimited. */
static int64_t room_in(const char *folder)
{
	struct statvfs disk;
	return statvfs(folder, &disk) == 0 && disk.f_blocks
	               ? (int64_t)MIN(disk.f_bavail * disk.f_frsize, INT64_MAX / 2) - METER_RESERVE
	               : INT64_MAX / 2;
}

static bool has_room(const struct disk_watch *watch)
{
	struct meter *meter = watch->meter;
	if (!meter)
		return room_in(watch->folder) > watch->buffered + MOST_PER_LOOK;
	const int64_t on_disk = MAX(meter->spent - watch->buffered, 0); /* a lower bound */
	meter->allowance = on_disk + room_in(watch->folder);
	meter->kept_until = (uint64_t)(g_get_monotonic_time() + KEPT_US) * 1000;
	return !meter->is_full;
}

static void *watch_disk(void *data)
{
	const struct disk_watch *watch = data;
	ring_file_survive_truncation();
	for (bool has_said = false, is_last = false; !is_last;) {
		is_last = g_async_queue_timeout_pop(watch->orders, LOOK_US);
		if (has_room(watch) || has_said || (is_last && !watch->meter))
			continue;
		has_said = true;
		notice("warning: the disk of %s is nearly full, so %s", watch->folder,
		       watch->meter ? "objects are only counted from here on"
		                    : "the recording ends");
		if (!watch->meter)
			kill(getpid(), SIGTERM);
	}
	return NULL;
}

struct disk_watch *disk_watch_start(const char *folder, struct meter *meter, uint64_t buffered)
{
	struct disk_watch *watch = g_new(struct disk_watch, 1);
	*watch = (struct disk_watch){folder, (int64_t)buffered, meter, g_async_queue_new(), NULL};
	has_room(watch);
	watch->thread = g_thread_new("disk", watch_disk, watch);
	return watch;
}

void disk_watch_stop(struct disk_watch *watch)
{
	if (!watch)
		return;
	g_async_queue_push(watch->orders, watch);
	g_thread_join(watch->thread);
	g_async_queue_unref(watch->orders);
	if (watch->meter)
		watch->meter->kept_until = 0;
	g_free(watch);
}
