#include "view.h"

#include "base/lock.h"
#include "base/memory.h"
#include "base/settings.h"
#include "ledger_table.h"
#include "libgc/libgc.h"
#include "log.h"
#include "trace/output.h"

_Static_assert((int)LEDGER_FLAGS == VIEW_ENTRY_FLAGS && (int)LEDGER_MOVING == VIEW_ENTRY_MOVING,
               "the view has the ledger's flags");

void view_publish(void)
{
	static struct runtime_view view __attribute__((used));
	view = (struct runtime_view){.magic = RUNTIME_VIEW_MAGIC,
	                             .sample = settings.sample,
	                             .lock = (uintptr_t)lock_word(LOCK_RECORDS),
	                             .opening = (uintptr_t)&output_opening,
	                             .entries = (uintptr_t)&ledger.entries,
	                             .details = (uintptr_t)&ledger.details,
	                             .low_ids = (uintptr_t)&ledger.low_ids,
	                             .stretches = (uintptr_t)&ledger.stretches,
	                             .count = (uintptr_t)&ledger.count,
	                             .old = (uintptr_t)&ledger.old,
	                             .stretch_count = (uintptr_t)&ledger.stretch_count,
	                             .young_id = (uintptr_t)&ledger.young_id,
	                             .first_thread = (uintptr_t)threads_list(),
	                             .next_thread = offsetof(struct thread, next),
	                             .log = offsetof(struct thread, log),
	                             .log_count = offsetof(struct log, count),
	                             .log_drained = offsetof(struct log, drained),
	                             .log_shared = offsetof(struct log, shared),
	                             .log_time = offsetof(struct log, time),
	                             .log_addresses = offsetof(struct log, addresses),
	                             .libgc_arrays = (uintptr_t)&libgc.arrays.start,
	                             .own_regions = (uintptr_t)memory_own_regions()};
}
