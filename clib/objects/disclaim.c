#include "disclaim.h"

#include "base/activity.h"
#include "base/lock.h"
#include "collection.h"
#include "drain.h"
#include "libgc/marks.h"
#include "object_output.h"
#include "tracking.h"

static struct {
	_Atomic GC_disclaim_proc procedure;
	_Atomic bool is_programs; /* false for libgc's own procedure, which never keeps an object */
	_Atomic bool has_kept, has_released;
} kinds[MARKS_MOST_KINDS];

static _Atomic bool expects_libgcs, has_libgcs;

/*
 * Records the procedure's answer. In the trace, a death must follow the record of its collection,
 * and that record is written only when the collection ends. So an object that is released during a
 * collection is only flagged here, and the mark check reports it.
 */
static void note_answer(const void *object, int kind, bool is_kept)
{
	HOLD(LOCK_RECORDS);
	uintptr_t *entry = drain_and_find(object);
	if (entry && is_kept) {
		*entry |= LEDGER_KEPT;
	} else if (entry && activity_is_collecting()) {
		*entry = LEDGER_RECLAIMED;
	} else if (entry) {
		object_output_died(ledger_id(entry), 1, ledger_detail(entry));
		object_output_deaths();
		ledger_remove(entry);
	}
	if (entry) /* libgc also asks about memory that it never handed out */
		*(is_kept ? &kinds[kind].has_kept : &kinds[kind].has_released) = true;
}

/* The wrapper that libgc calls. A hidden collection keeps every object and runs no procedure. */
static int ask(void *object)
{
	if (activity_is_collecting() && collection_is_hidden())
		return true;
	const int kind = libgc.GC_get_kind_and_size(object, NULL),
	          is_kept = kinds[kind].procedure(object);
	if (kinds[kind].is_programs && tracking_kinds())
		note_answer(object, kind, is_kept);
	return is_kept;
}

GC_disclaim_proc disclaim_wrap(int kind, GC_disclaim_proc procedure)
{
	if (!procedure || kind < 0 || kind >= MARKS_MOST_KINDS || libgc.GC_get_find_leak())
		return procedure;
	kinds[kind].procedure = procedure;
	const bool is_programs = !libgc_contains((const void *)procedure);
	kinds[kind].is_programs = is_programs;
	if (is_programs)
		marks_count_as_set(kind);
	else
		has_libgcs = true;
	return ask;
}

void disclaim_expect_libgcs(void)
{
	expects_libgcs = true;
}

bool disclaim_wraps_all(void)
{
	return has_libgcs || !expects_libgcs;
}

enum disclaim_verdict disclaim_foresee(uintptr_t entry)
{
	const int kind = libgc.GC_get_kind_and_size(ledger_address(entry), NULL);
	if (kind >= MARKS_MOST_KINDS || !kinds[kind].is_programs)
		return DISCLAIM_RELEASES;
	if (entry & LEDGER_KEPT)
		return DISCLAIM_KEEPS;
	return kinds[kind].has_released && !kinds[kind].has_kept ? DISCLAIM_RELEASES
	                                                         : DISCLAIM_UNKNOWN;
}
