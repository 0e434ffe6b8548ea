/*
 * What the runtime has to say, in the one form that both providers take. lttng/events.h gives each
 * kind's numbers and texts their names. The recorder shares this file, and ring.h.
 */
#ifndef GCLIFE_RECORD_H
#define GCLIFE_RECORD_H

#include "wire.h"

#include <stddef.h>

/* X(kind, event): those that become one event each. */
/* clang-format off */
#define RECORD_EVENTS(X) \
	X(PROCESS_START, process_start) X(PROCESS_END, process_end) X(MODULE, module) X(STACK, stack) \
	X(HEADER, header) X(NOTE, note) X(SITE, site) \
	X(COLLECTION, collection) X(PACKED, packed) X(HEAP, heap) \
	X(SWEEP_END, sweep_end) X(PAUSE, pause) X(CYCLES, cycles) \
	X(RECORDING_END, recording_end) X(PEAK, peak) X(COLLECTOR, collector) X(SPARSE, sparse_blocks) \
	X(LARGE_BLOCK, large_block) X(HIDDEN_POINTER, hidden_pointer) \
	X(INSTANCE, object_instance) X(DESTROY, object_destroy) X(RESIZE, object_resize) \
	X(FUNCTION, function) X(BREAKPOINT, breakpoint) X(CALLS, calls) X(CALL_ENTRY, call_entry) \
	X(CALL_EXIT, call_exit) X(META_CALL, meta_call) X(CALL_TOTALS, call_totals) \
	X(PROCESS_CALLS, process_calls) X(THREAD_LAST, thread_last) X(THREAD_SPAWN, thread_spawn) \
	X(THREAD_EXIT, thread_exit) X(MESSAGE_SEND, message_send) X(MESSAGE_RECEIVE, message_receive) \
	X(TOKEN, token) X(PROBE, probe) X(PROBE_TEXT, probe_text)
/* clang-format on */

#define RECORD_ENUMERATOR(kind, event) RECORD_##kind,

enum record_kind {
	RECORD_EVENTS(RECORD_ENUMERATOR)
	/* Nit's two events. */
	RECORD_NIT_INSTANCE,
	RECORD_NIT_DESTROY,
	/* These are gathered into packed events. */
	RECORD_BIRTHS,  /* first id, count, thread and time; the tag; from births_put() */
	RECORD_DIED,    /* pairs of words: a first id and a count */
	RECORD_FREED,   /* the same, and their time */
	RECORD_RESIZED, /* id and size */
	RECORD_FLUSH,
	RECORD_KINDS
};

enum { RECORD_NUMBERS = 13, RECORD_TEXTS = 8, RECORD_BYTES = 16 * 1024 };

struct record {
	enum record_kind kind;
	uint32_t length;
	uint64_t numbers[RECORD_NUMBERS];
	const char *texts[RECORD_TEXTS]; /* null is empty */
	const void *bytes; /* at most RECORD_BYTES, in whole words that are readable */
};

/* A site's number and an object's size in one word. */
typedef uint64_t detail_t;
enum { DETAIL_SIZE_BITS = 40, MAX_SITES = 1 << (64 - DETAIL_SIZE_BITS) };

static inline detail_t detail_make(uint32_t site, size_t size)
{
	return (uint64_t)site << DETAIL_SIZE_BITS | size;
}

static inline uint32_t detail_site(detail_t detail)
{
	return (uint32_t)(detail >> DETAIL_SIZE_BITS);
}

static inline uint64_t detail_size(detail_t detail)
{
	return detail & (((uint64_t)1 << DETAIL_SIZE_BITS) - 1);
}

/* A birth takes at most 10 bytes. */
enum { LOG_CAPACITY = 512, BIRTHS_BYTES = LOG_CAPACITY * 10 };

#endif
