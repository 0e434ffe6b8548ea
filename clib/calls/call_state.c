#include "call_state.h"

#include "base/activity.h"
#include "base/libc.h"
#include "base/lock.h"
#include "objects/sessions.h"

enum { MAX_EXCEPTIONS = 256 };

THREAD_LOCAL struct calls_owner own_calls;

static struct {
	bool untraced; /* the default, which the threads in `exceptions` invert */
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

bool call_state_select(uint32_t id, bool traced)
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
	FOR_EACH_CALL_STATE (thread)
		thread->traced = is_selected(thread->id);
	return true;
}

/*
 * Returns true in one of libgc's marker threads. These run the program's mark procedures while the
 * world is stopped, so they must not wait for a lock.
 */
static bool is_marker(void)
{
	static THREAD_LOCAL enum { UNKNOWN, MARKER, OTHER } kind;
	char name[16] = "";
	if (kind == UNKNOWN && libc()->prctl(PR_GET_NAME, name) == 0)
		kind = strncmp(name, "GC-marker", strlen("GC-marker")) == 0 ? MARKER : OTHER;
	return kind == MARKER;
}

enum wire_calls_end call_state_refusal(void)
{
	if (activity_is_collecting() || is_marker())
		return WIRE_CALLS_IN_COLLECTION;
	return activity_now() == IN_RUNTIME || (own_calls.state && own_calls.state->busy)
	               ? WIRE_CALLS_IN_HANDLER
	               : WIRE_CALLS_NO_MEMORY;
}

bool call_state_may_lock(void)
{
	return activity_now() != IN_RUNTIME && !activity_is_collecting() && !is_marker();
}

static void release(struct call_state *thread)
{
	region_release(&thread->slots);
	region_release(&thread->frames);
	memset(thread, 0, offsetof(struct call_state, stream.bytes));
}

void call_state_retire(void)
{
	drop_exception(own_calls.state->id);
	release(own_calls.state);
	own_calls.state = NULL;
}

static struct call_state *take_unowned(void)
{
	struct thread *entry = threads_join();
	if (!entry || !(entry->calls || (entry->calls = memory_keep(sizeof *entry->calls))))
		return NULL;
	entry->calls->id = entry->id;
	entry->calls->traced = is_selected(entry->id);
	entry->calls->births = &own_log;
	return entry->calls;
}

struct call_state *call_state_adopt(void)
{
	if (!call_state_may_lock())
		return NULL;
	HOLD(LOCK_RECORDS);
	if (!own_calls.state && (own_calls.state = take_unowned())) {
		log_begin_summing();
	}
	if (own_calls.state && !own_calls.state->ready)
		own_calls.state->ready = 1;
	return own_calls.state;
}

bool call_state_grow(struct call_state *thread, uint32_t number)
{
	HOLD(LOCK_RECORDS);
	if (!region_reserve(&thread->slots, (number + 1) * sizeof(struct slot)) ||
	    !region_reserve(&thread->frames, (thread->depth + 1) * sizeof(struct frame)))
		return false;
	thread->ready = call_state_slot_count(thread);
	/* In the child of a fork, nothing else may be going to open the output. */
	sessions_open_for_calls();
	return true;
}

struct usage call_state_usage(const struct call_state *thread)
{
	struct usage usage = thread->usage;
	struct timespec cpu;
	/*
	 * The clock id is built as pthread_getcpuclockid() builds it. Reading it fails if the
	 * thread is gone.
	 */
	if (clock_gettime((clockid_t)(~thread->id << 3 | 6), &cpu) != 0)
		return usage;
	usage_advance(&usage, clock_now(), &cpu);
	const struct made made = log_made_by(thread->births);
	usage.objects = made.objects;
	usage.bytes = made.bytes;
	return usage;
}

/*
 * The child's figures start from zero. The calls that are open at the fork are timed only in the
 * parent.
 */
void call_state_forked(void)
{
	FOR_EACH_CALL_STATE (thread)
		if (thread != own_calls.state)
			release(thread);
	if (!own_calls.state)
		return;
	const bool traced = own_calls.state->traced;
	own_calls.state->id = (uint32_t)gettid();
	call_state_select(own_calls.state->id, traced);
	own_calls.state->ready = 1;
	own_calls.state->usage.wall = own_calls.state->usage.cpu = 0;
	for (uint32_t i = 0; i < own_calls.state->depth; i++)
		call_state_frame(own_calls.state, i)->timed = false;
}
