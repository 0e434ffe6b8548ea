#include "snapshot_request.h"

#include <time.h>

enum { STEP_MS = 10 };

static const char *const obstacles[] = {
        [SNAPSHOT_ASKED] = "the program is not allocating",
        [SNAPSHOT_UNREGISTERED] = "the thread that allocates is not registered with libgc",
        [SNAPSHOT_NO_COPY] =
                "the process cannot be copied, as in a sandbox, and it did not collect",
        [SNAPSHOT_UNPREPARED_FORK] = "the process was forked, and libgc was not told of that",
        [SNAPSHOT_FOREIGN_STACK] = "the program allocates on a stack that libgc does not know",
};

const char *snapshot_request(_Atomic uint32_t *state, int patience_ms,
                             bool (*goes_on)(const void *data), const void *data)
{
	uint32_t seen = *state;
	while (seen != SNAPSHOT_TAKING &&
	       !atomic_compare_exchange_weak(state, &seen, SNAPSHOT_ASKED))
		continue;
	for (int waited = 0; (seen = *state) == SNAPSHOT_TAKING || snapshot_is_waiting(seen);
	     waited += STEP_MS) {
		if (waited >= patience_ms && seen != SNAPSHOT_TAKING) {
			if (seen == SNAPSHOT_ASKED && patience_ms >= SNAPSHOT_PATIENCE_MS)
				return "the program is not allocating. The request waits, and the "
				       "snapshot will be "
				       "taken at its next allocation; 'gclife snapshot PID' writes "
				       "a separate one now";
			if (atomic_compare_exchange_strong(state, &seen, SNAPSHOT_NONE))
				return obstacles[seen];
		}
		if (goes_on && !goes_on(data))
			return *state == SNAPSHOT_WRITTEN ? NULL : "the program has ended";
		nanosleep(&(struct timespec){.tv_nsec = STEP_MS * 1000L * 1000}, NULL);
	}
	return seen == SNAPSHOT_WRITTEN
	               ? NULL
	               : "libgc gave the collection up, or gclife could not follow it";
}
