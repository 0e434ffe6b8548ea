#include "keeper.h"

#include "cli.h"
#include "meter.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
	LOOK_US = 50 * 1000,
	KEPT_US = 60 * G_USEC_PER_SEC,
	MOST_PER_LOOK = 16 << 20, /* bytes that a process without a meter may write meanwhile */
};

struct keeper {
	const char *folder;
	uint64_t token;
	int64_t buffered;
	struct meter *meter;
	GAsyncQueue *orders; /* anything in it means stop */
	GThread *thread;
};

/* Some file systems state no size. */
static int64_t room_in(const char *folder)
{
	struct statvfs disk;
	return statvfs(folder, &disk) == 0 && disk.f_blocks
	               ? (int64_t)MIN(disk.f_bavail * disk.f_frsize, INT64_MAX / 2) - METER_RESERVE
	               : INT64_MAX / 2;
}

static bool has_room(const struct keeper *keeper)
{
	struct meter *meter = keeper->meter;
	if (!meter)
		return room_in(keeper->folder) > keeper->buffered + MOST_PER_LOOK;
	const int64_t on_disk = MAX(meter->spent - keeper->buffered, 0); /* at least */
	meter->allowance = on_disk + room_in(keeper->folder);
	meter->kept_until = (uint64_t)(g_get_monotonic_time() + KEPT_US) * 1000;
	return !meter->is_full;
}

static void *keep(void *data)
{
	const struct keeper *keeper = data;
	for (bool has_said = false, is_last = false; !is_last;) {
		is_last = g_async_queue_timeout_pop(keeper->orders, LOOK_US);
		if (has_room(keeper) || has_said || (is_last && !keeper->meter))
			continue;
		has_said = true;
		say("warning: the disk of %s is nearly full, so %s", keeper->folder,
		    keeper->meter ? "objects are only counted from here on" : "the recording ends");
		if (!keeper->meter)
			kill(getpid(), SIGTERM);
	}
	return NULL;
}

void keeper_remove_meter(uint64_t token)
{
	g_autofree char *path = g_strdup_printf(METER_PATH, token);
	unlink(path);
}

/* Its page is allocated now, so that no process can get SIGBUS for it. */
static struct meter *make_meter(uint64_t token)
{
	g_autofree char *path = g_strdup_printf(METER_PATH, token);
	const int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (file < 0)
		return NULL;
	void *page = posix_fallocate(file, 0, sizeof(struct meter)) == 0
	                     ? mmap(NULL, sizeof(struct meter), PROT_READ | PROT_WRITE, MAP_SHARED,
	                            file, 0)
	                     : MAP_FAILED;
	close(file);
	if (page != MAP_FAILED)
		return page;
	unlink(path);
	return NULL;
}

struct keeper *keeper_start(const char *folder, uint64_t token, uint64_t buffered)
{
	struct meter *meter = token ? make_meter(token) : NULL;
	if (token && !meter)
		return NULL;
	struct keeper *keeper = g_new(struct keeper, 1);
	*keeper =
	        (struct keeper){folder, token, (int64_t)buffered, meter, g_async_queue_new(), NULL};
	has_room(keeper);
	keeper->thread = g_thread_new("keeper", keep, keeper);
	return keeper;
}

struct counts keeper_stop(struct keeper *keeper)
{
	struct counts counts = {0};
	if (!keeper)
		return counts;
	g_async_queue_push(keeper->orders, keeper);
	g_thread_join(keeper->thread);
	g_async_queue_unref(keeper->orders);
	if (keeper->meter) {
		keeper->meter->kept_until = 0;
		counts = (struct counts){keeper->meter->born, keeper->meter->gone,
		                         keeper->meter->is_full};
		munmap(keeper->meter, sizeof *keeper->meter);
		keeper_remove_meter(keeper->token);
	}
	g_free(keeper);
	return counts;
}
