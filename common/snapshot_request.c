#include "snapshot_request.h"

#include <time.h>

enum { STEP_NS = 10 * 1000 * 1000, STEPS = 300 };

const char *snapshot_request(_Atomic uint32_t *state, bool (*goes_on)(const void *data),
                             const void *data)
{
	uint32_t seen = *state;
	while (seen != SNAPSHOT_TAKING &&
	       !atomic_compare_exchange_weak(state, &seen, SNAPSHOT_ASKED))
		continue;
	for (int step = 0;
	     (seen = *state) == SNAPSHOT_TAKING || (snapshot_is_waiting(seen) && step < STEPS);
	     step++) {
		if (goes_on && !goes_on(data))
			return *state == SNAPSHOT_WRITTEN ? NULL : "the program has ended";
		nanosleep(&(struct timespec){.tv_nsec = STEP_NS}, NULL);
	}
	if (seen == SNAPSHOT_ASKED)
		return "the program is not allocating. The request waits, and the snapshot will be "
		       "taken at its next allocation";
	if (seen == SNAPSHOT_UNREGISTERED || seen == SNAPSHOT_DISABLED)
		atomic_compare_exchange_strong(state, &(uint32_t){seen}, SNAPSHOT_NONE);
	if (seen == SNAPSHOT_UNREGISTERED)
		return "the thread that allocates is not registered with libgc";
	if (seen == SNAPSHOT_DISABLED)
		return "the program has disabled the collector";
	return seen == SNAPSHOT_WRITTEN
	               ? NULL
	               : "libgc gave the collection up, or gclife could not follow it";
}
