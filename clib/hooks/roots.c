/* The hooks on the libgc functions that add or exclude roots. */
#include "libgc/roots.h"
#include "base/activity.h"
#include "base/settings.h"
#include "checks/hidden_pointers.h"
#include "checks/large_roots.h"
#include "checks/root_meter.h"
#include "hook.h"
#include "libgc/stack_bottom.h"
#include "lifecycle/fork.h"
#include "snapshots/ranges.h"

HOOK(void, GC_register_has_static_roots_callback, (GC_has_static_roots_func filter))
{
	runtime_start();
	roots_set_program_filter(filter);
}

HOOK(void, GC_exclude_static_roots, (void *start, void *end))
{
	runtime_start();
	roots_note_program_exclusion();
	libgc.GC_exclude_static_roots(start, end);
}

HOOK(void, GC_add_roots, (void *start, void *end))
{
	runtime_start();
	libgc.GC_add_roots(start, end);
	fork_notice();
	large_roots_note_registration(start, end);
}

static void note_roots(const void *start)
{
	if (settings.finds_hidden_pointers && activity_is_collecting())
		hidden_pointers_note_roots(start);
}

HOOK(void, GC_push_all_eager, (void *start, void *end))
{
	runtime_start();
	note_roots(start);
	start = stack_without_own_frames(start, end);
	root_meter_note_push(start, end, CALLER, true);
	if (!ranges_push_at_once(start, end, CALLER))
		libgc.GC_push_all_eager(start, end);
}

/*
 * libgc reads a pushed range later, when the collecting thread's innermost frames have changed. So
 * during a snapshot, a range that starts in those frames is pushed eagerly.
 */
HOOK(void, GC_push_all, (void *start, void *end))
{
	runtime_start();
	note_roots(start);
	start = stack_without_own_frames(start, end);
	const bool is_eager = stack_is_innermost(start) && ranges_push_at_once(start, end, CALLER);
	root_meter_note_push(start, end, CALLER, is_eager);
	if (is_eager)
		return;
	if (!libgc_contains(CALLER) && !runtime_contains(CALLER))
		ranges_note_push(start, end, CALLER);
	libgc.GC_push_all(start, end);
}

HOOK(struct GC_ms_entry *, GC_mark_and_push,
     (void *address, struct GC_ms_entry *top, struct GC_ms_entry *limit, void **source))
{
	runtime_start();
	if (!libgc_contains(CALLER))
		ranges_note_mark(address, CALLER);
	if (settings.finds_hidden_pointers)
		hidden_pointers_note_marker(CALLER);
	return libgc.GC_mark_and_push(address, top, limit, source);
}
