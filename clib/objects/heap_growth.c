#include "heap_growth.h"

#include "base/lock.h"
#include "collection.h"
#include "format/wire.h"
#include "libgc/roots.h"
#include "trace/output.h"

static THREAD_LOCAL bool is_requested;
static void on_resize(GC_word heap_size);
static struct shared_hook hook = SHARED_HOOK(on_heap_resize, on_resize);

/* libgc calls this under its lock, with the world running. None of these getters takes that lock.
 */
static void write_growth(GC_word heap_size)
{
	collection_before_callback();
	HOLD(LOCK_RECORDS);
	if (!output_kinds())
		return;
	output_write(&RECORD(heap_growth, .heap_size = heap_size,
	                     .allocated = libgc.GC_get_total_bytes(),
	                     .freed = libgc.GC_get_expl_freed_bytes_since_gc(),
	                     .flags = (is_requested ? WIRE_GROWTH_ASKED : 0U) |
	                              (libgc.GC_is_disabled() ? WIRE_GROWTH_DISABLED : 0U)));
}

static void on_resize(GC_word heap_size)
{
	const GC_on_heap_resize_proc chained = (GC_on_heap_resize_proc)PEEK(hook.program);
	write_growth(heap_size);
	roots_note_plain_addresses();
	if (chained)
		chained(heap_size);
}

struct shared_hook *heap_growth_shared_hook(void)
{
	return &hook;
}

int heap_growth_on_request(size_t bytes)
{
	is_requested = true;
	const int has_grown = libgc.GC_expand_hp(bytes);
	is_requested = false;
	return has_grown;
}
