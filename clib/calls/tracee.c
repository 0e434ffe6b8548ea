#include "tracee.h"

#include "frames.h"
#include "lock.h"
#include "stream.h"
#include "threads.h"
#include "totals.h"
#include "writer.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

enum { MAX_EXCEPTIONS = 256 };

THREAD_LOCAL struct tracee *tracee;
THREAD_LOCAL unsigned in_callback;
struct tracee *tracees;

static struct {
	bool untraced; /* by default */
	uint32_t count, exceptions[MAX_EXCEPTIONS];
} selection;

static uint32_t find_exception(uint32_t id)
{
	uint32_t index = 0;
	while (index < selection.count && selection.exceptions[index] != id)
		index++;
	return index;
}

static void drop_exception(uint32_t id)
{
	const uint32_t index = find_exception(id);
	if (index < selection.count)
		selection.exceptions[index] = selection.exceptions[--selection.count];
}

static bool is_selected(uint32_t id)
{
	return selection.untraced == (find_exception(id) < selection.count);
}

bool tracee_select(uint32_t id, bool traced)
{
	drop_exception(id);
	if (!id) {
		selection.untraced = !traced;
		selection.count = 0;
	} else if (traced == selection.untraced) {
		if (selection.count == MAX_EXCEPTIONS)
			return false;
		selection.exceptions[selection.count++] = id;
	}
	for (struct tracee *thread = tracees; thread; thread = thread->next)
		thread->traced = is_selected(thread->id);
	return true;
}

/* libgc's markers run the program's mark procedures while the world is stopped. */
static bool is_marker(void)
{
	static THREAD_LOCAL enum { UNKNOWN, MARKER, OTHER } kind;
	char name[16] = "";
	if (kind == UNKNOWN && prctl(PR_GET_NAME, name) == 0)
		kind = strncmp(name, "GC-marker", strlen("GC-marker")) == 0 ? MARKER : OTHER;
	return kind == MARKER;
}

bool tracee_may_lock(void)
{
	return self.activity != IN_RUNTIME && !self.collecting && !is_marker();
}

static void release(struct tracee *thread)
{
	region_release(&thread->slots);
	region_release(&thread->frames);
	struct tracee *next = thread->next;
	memset(thread, 0, offsetof(struct tracee, stream.bytes));
	thread->next = next;
}

/* A later destructor that meets a breakpoint adopts another, and so comes back here. */
static void retire(void *data)
{
	struct tracee *thread = data;
	thread->busy = (uintptr_t)__builtin_frame_address(0);
	frames_unwind(thread);
	threads_exit(thread);
	HOLD(LOCK_RECORDS);
	stream_send(thread);
	totals_retire(thread);
	drop_exception(thread->id);
	tracee = NULL;
	release(thread);
}

static struct tracee *take_unowned(void)
{
	static pthread_key_t farewell;
	if (!tracees && pthread_key_create(&farewell, retire) != 0)
		return NULL;
	struct tracee *thread = tracees;
	while (thread && thread->id)
		thread = thread->next;
	if (!thread && (thread = memory_keep(sizeof *thread))) {
		thread->next = tracees;
		tracees = thread;
	}
	if (thread) {
		thread->id = (uint32_t)gettid();
		thread->traced = is_selected(thread->id);
		thread->state = &self;
		pthread_setspecific(farewell, thread);
	}
	return thread;
}

struct tracee *tracee_adopt(void)
{
	if (!tracee_may_lock())
		return NULL;
	HOLD(LOCK_RECORDS);
	if (!tracee && (tracee = take_unowned())) {
		log_sum();
		self.sums = true;
	}
	if (tracee && !tracee->ready)
		tracee->ready = 1;
	return tracee;
}

bool tracee_grow(struct tracee *thread, uint32_t number)
{
	HOLD(LOCK_RECORDS);
	if (!region_reserve(&thread->slots, (number + 1) * sizeof(struct slot)) ||
	    !region_reserve(&thread->frames, (thread->depth + 1) * sizeof(struct frame)))
		return false;
	thread->ready = tracee_slot_count(thread);
	writer_open(); /* the child of a fork may have nothing else that would */
	return true;
}

struct usage tracee_usage(const struct tracee *thread)
{
	struct usage usage = thread->usage;
	struct timespec cpu;
	/* As pthread_getcpuclockid() makes it. It fails for a thread that is gone. */
	if (clock_gettime((clockid_t)(~thread->id << 3 | 6), &cpu) != 0)
		return usage;
	usage_advance(&usage, clock_now(), &cpu);
	const struct log *log = thread->state->log;
	usage.objects = thread->state->made.objects;
	usage.bytes = thread->state->made.bytes;
	for (uint32_t i = log ? log->summed : 0; log && i < log->count; i++) {
		usage.objects++;
		usage.bytes += detail_size(log->births[i].detail);
	}
	return usage;
}

/* The child's figures start from nothing, and the calls that it is within are its parent's. */
void tracee_forked(void)
{
	for (struct tracee *thread = tracees; thread; thread = thread->next)
		if (thread != tracee)
			release(thread);
	if (!tracee)
		return;
	const bool traced = tracee->traced;
	tracee->id = (uint32_t)gettid();
	tracee_select(tracee->id, traced);
	tracee->ready = 1;
	tracee->usage.wall = tracee->usage.cpu = 0;
	for (uint32_t i = 0; i < tracee->depth; i++)
		tracee_frame(tracee, i)->timed = false;
}
