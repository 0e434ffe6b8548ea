#include "ticker.h"

#include "base/threads.h"
#include "kernel.h"
#include "provider.h"

static bool is_running;

static void *run(void *unused)
{
	for (struct ticks *ticks = provider_ticks();; ticks_step(ticks))
		kernel_call(SYS_futex, &ticks->state, FUTEX_WAIT, TICKS_ASLEEP, NULL);
	return unused;
}

uint64_t ticker_watch(void)
{
	if (!provider_is_ring() && !is_running)
		is_running = threads_start_helper(run, "gclife-ticker");
	return provider_is_ring() || is_running ? ticks_watch(provider_ticks()) : 0;
}

void ticker_forget(void)
{
	is_running = false;
}
