#include "watch.h"

#include "base/activity.h"
#include "base/process.h"
#include "base/threads.h"
#include "control.h"
#include "control/requests.h"
#include "last_thread.h"
#include "libgc/roots.h"
#include "lttng_loading.h"

enum { FLUSH_MS = 100 };

static _Atomic bool is_running;

/*
 * Decides, once, whether this process loads LTTng now. It does not if libgc scans every mapping:
 * with LTTng's mappings in the process, such a libgc has freed objects that were still in use.
 */
static bool should_load_lttng(void)
{
	if (!provider_claim_loading() || process_is_sandboxed())
		return false;
	if (!roots_are_all_mappings())
		return true;
	sessions_note_miss(WIRE_RECORDING_SCANS_ALL);
	return false;
}

static void *run(void *unused)
{
	static _Atomic uint32_t never_woken;
	for (;;) {
		if (process_is_sandboxed())
			futex_wait(&never_woken, 0, FLUSH_MS);
		else
			requests_await(FLUSH_MS);
		if (!process_is_sandboxed() && should_load_lttng())
			provider_load_lttng();
		if (output_is_open())
			recording_flush();
		watch_signals();
	}
	return unused;
}

bool watch_start_thread(void)
{
	if (!atomic_exchange(&is_running, true))
		is_running = threads_start_helper(run, CONTROL_THREAD);
	last_thread_check();
	return is_running;
}

void watch_forked(void)
{
	if (atomic_exchange(&is_running, false))
		watch_start_thread();
}

/* If no thread can be started, LTTng is not loaded either, because it would abort. */
void watch_find_daemon(void)
{
	if (!activity_is_plain() || !should_load_lttng() || sessions_lineage() == LINEAGE_ADOPTED)
		return;
	loading_prepare();
	if (watch_start_thread())
		provider_load_lttng();
}

bool watch_update(void)
{
	watch_find_daemon();
	const bool is_tracking = recording_update();
	watch_signals();
	return is_tracking;
}
