#include "request.h"

#include "base/lock.h"
#include "base/process.h"
#include "base/settings.h"
#include "libgc/hazard.h"
#include "objects/collection.h"
#include "objects/finalizer.h"
#include "snapshots/snapshot.h"
#include "start.h"
#include "watch.h"

#include <errno.h>

static _Atomic uint64_t bytes_since_forced;

static bool is_libgc_at_work(const void *caller, enum entry entry)
{
	/* After a tail call in libgc, the caller seems to be the hook that entered it. */
	if (runtime_contains(caller))
		return true;
	if (libgc_contains(caller))
		return entry == ENTRY_REFILL || activity_now() != IN_PROGRAM;
	return activity_now() != IN_PROGRAM && neighbour_contains(caller);
}

static void collect(__attribute__((unused)) void *unused)
{
	libgc.GC_gcollect();
}

/*
 * Runs the collection that --collect-every asks for. It comes before the allocation, so that it
 * never sees an object that is only half made.
 */
static void collect_if_due(void)
{
	if (PEEK(bytes_since_forced) < settings.collect_every || finalizer_is_running() ||
	    atomic_exchange(&bytes_since_forced, 0) < settings.collect_every || hazard_of_unasked())
		return;
	const int error = errno;
	collection_force(collect, NULL);
	errno = error;
}

bool request_enter(struct request *request, const void *caller, const void *frame, enum entry entry)
{
	if (!runtime_start() || is_libgc_at_work(caller, entry))
		return false;
	*request = (struct request){origin_take(caller, frame), activity_now(), 0};
	request->origin.is_from_other_allocator = entry != ENTRY_COMMON;
	/* On the fast paths, a change of sessions is noticed at the next birth that takes the lock.
	 */
	const enum path path = path_now();
	if (path != PATH_PACKED && path != PATH_SAMPLED && !lock_is_held() && !watch_update())
		return false;
	if (request->outer == IN_RUNTIME)
		return true;
	activity_enter(IN_LIBGC);
	if (request->outer == IN_PROGRAM)
		snapshot_if_due();
	if (settings.collect_every && request->outer == IN_PROGRAM)
		collect_if_due();
	return true;
}

void request_leave(const struct request *request)
{
	activity_leave(request->outer);
	activity_end_collection();
}

void request_count_bytes(size_t size)
{
	if (settings.collect_every)
		atomic_fetch_add(&bytes_since_forced, size);
}
