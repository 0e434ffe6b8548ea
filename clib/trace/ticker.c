#include "ticker.h"

#include "base/threads.h"
#include "kernel.h"
#include "provider.h"

static _Atomic bool is_running;

static void *run(void *unused)
{
	for (struct ticks *ticks = provider_ticks();; ticks_step(ticks))
		kernel_call(SYS_futex, &ticks->state, FUTEX_WAIT, TICKS_ASLEEP, NULL);
	return unused;
}

void ticker_start(void)
{
	if (!provider_is_ring() && !atomic_exchange(&is_running, true))
		is_running = threads_start_helper(run, "gclife-ticker");
}

uint64_t ticker_watch(void)
{
	return provider_is_ring() || PEEK(is_running) ? ticks_watch(provider_ticks()) : 0;
}

void ticker_forget(void)
{
	is_running = false;
}
