#include "ticker.h"

#include "base/threads.h"
#include "kernel.h"
#include "provider.h"

enum { FLUSH_NS = 100 * 1000 * 1000 };

static bool running;

static void *run(void *unused)
{
	struct ticks *ticks = provider_ticks();
	for (uint64_t flush_at = clock_now() + FLUSH_NS;;) {
		if (provider_is_ring())
			nanosleep(&(struct timespec){.tv_nsec = FLUSH_NS}, NULL);
		else
			ticks_step(ticks);
		if (clock_now() < flush_at)
			continue;
		if (!upcalls.flush() && !provider_is_ring())
			kernel_call(SYS_futex, &ticks->state, FUTEX_WAIT, TICKS_ASLEEP, NULL);
		flush_at = clock_now() + FLUSH_NS;
	}
	return unused;
}

bool ticker_start(void)
{
	return running || (running = threads_start_helper(run, "gclife-ticker"));
}

uint64_t ticker_watch(void)
{
	return provider_is_ring() || ticker_start() ? ticks_watch(provider_ticks()) : 0;
}

void ticker_forget(void)
{
	running = false;
}
