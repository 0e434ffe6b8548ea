#include "copies.h"

#include "heap/large_array.h"
#include "inspect/target.h"

#include <stdatomic.h>

enum { LEAST_ROOM = 8 << 20, LARGEST_JOB = 4 << 20, MOST_THREADS = 8 };

/* A piece of work for one thread. Without a range of the process, it only touches the room. */
struct job {
	struct range range;
	char *into;
};

struct copies {
	const struct image *image;
	GPtrArray *rooms;
	char *next, *end; /* what is left of the latest room */
	GArray *jobs;
	_Atomic unsigned jobs_taken;
	bool only_touches, lacked_memory;
	GArray *unread;
	GMutex unread_lock;
};

struct copies *copies_new(const struct image *image)
{
	struct copies *copies = g_new0(struct copies, 1);
	copies->image = image;
	copies->rooms = g_ptr_array_new_with_free_func(large_array_free);
	copies->jobs = g_array_new(FALSE, FALSE, sizeof(struct job));
	copies->unread = ranges_new();
	return copies;
}

void copies_free(struct copies *copies)
{
	if (!copies)
		return;
	g_ptr_array_unref(copies->rooms);
	g_array_unref(copies->jobs);
	g_array_unref(copies->unread);
	g_free(copies);
}

static bool add_room(struct copies *copies, size_t size)
{
	char *room = large_array_try(size, 1);
	copies->lacked_memory |= !room;
	if (!room)
		return false;
	g_ptr_array_add(copies->rooms, room);
	copies->next = room;
	copies->end = room + size;
	return true;
}

/* Ranges that follow each other become one job, which saves system calls. */
static void add_jobs(struct copies *copies, struct range range, char *into)
{
	struct job *last = copies->jobs->len
	                           ? &g_array_index(copies->jobs, struct job, copies->jobs->len - 1)
	                           : NULL;
	if (last && last->range.end == range.start &&
	    range.end - last->range.start <= LARGEST_JOB &&
	    last->into + (range.start - last->range.start) == into) {
		last->range.end = range.end;
		return;
	}
	for (uint64_t at = range.start; at < range.end; at += MIN(range.end - at, LARGEST_JOB))
		g_array_append_vals(copies->jobs,
		                    &(struct job){{at, at + MIN(range.end - at, LARGEST_JOB)},
		                                  into + (at - range.start)},
		                    1);
}

const void *copies_order(struct copies *copies, struct range range)
{
	const size_t size = (range.end - range.start + sizeof(uintptr_t) - 1) & -sizeof(uintptr_t);
	if (size >= (size_t)(copies->end - copies->next) && !add_room(copies, size + LEAST_ROOM))
		return NULL;
	add_jobs(copies, range, copies->next);
	copies->next += size;
	return copies->next - size;
}

static void copy(struct copies *copies, const struct job *job)
{
	const struct image *image = copies->image;
	for (uint64_t at = job->range.start; at < job->range.end;) {
		at += image->read(image, at, job->into + (at - job->range.start),
		                  job->range.end - at);
		const struct range page = {
		        at, MIN(job->range.end, (at / TARGET_PAGE + 1) * TARGET_PAGE)};
		const struct mapping *mapping = at < page.end ? image_mapping(image, at) : NULL;
		if (mapping && mapping->is_readable) {
			g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&copies->unread_lock);
			ranges_extend(copies->unread, page);
		}
		at = MAX(page.end, at + 1);
	}
}

static void touch(const struct job *job)
{
	for (size_t at = 0; at < job->range.end - job->range.start; at += TARGET_PAGE)
		job->into[at] = 0;
}

static void *work(void *data)
{
	struct copies *copies = data;
	for (unsigned i; (i = copies->jobs_taken++) < copies->jobs->len;)
		if (copies->only_touches)
			touch(&g_array_index(copies->jobs, struct job, i));
		else
			copy(copies, &g_array_index(copies->jobs, struct job, i));
	return NULL;
}

void copies_make(struct copies *copies)
{
	GThread *helpers[MOST_THREADS] = {0};
	const unsigned threads = MIN(MIN(g_get_num_processors(), MOST_THREADS), copies->jobs->len);
	copies->jobs_taken = 0;
	for (unsigned i = 1; i < threads; i++)
		helpers[i] = g_thread_try_new("copy", work, copies, NULL);
	work(copies);
	for (unsigned i = 1; i < threads; i++)
		if (helpers[i])
			g_thread_join(helpers[i]);
	g_array_set_size(copies->jobs, 0);
	ranges_merge(copies->unread);
}

/* The room has spare address space, in case the heap grows before the process is stopped. */
void copies_prepare(struct copies *copies, size_t size)
{
	if (!add_room(copies, size + size / 2 + LEAST_ROOM))
		return;
	add_jobs(copies, (struct range){0, size}, copies->next);
	copies->only_touches = true;
	copies_make(copies);
	copies->only_touches = false;
}

GArray *copies_unread(const struct copies *copies)
{
	return copies->unread;
}

bool copies_lacked_memory(const struct copies *copies)
{
	return copies->lacked_memory;
}
