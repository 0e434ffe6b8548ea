/*
 * The vocabulary of the runtime. docs/architecture.md follows an object through it.
 *
 * Locks, outermost first: the control lock, libgc's own lock, the records lock. A function that
 * needs one says so. Nothing calls into libgc's locking functions under the records lock.
 */
#ifndef GCLIFE_RUNTIME_H
#define GCLIFE_RUNTIME_H

#define GCLIFE_RUNTIME
#include "gclife.h"
#include "processor/processor.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden"))) /* spares a load through the GOT */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)
#define CALLER __builtin_return_address(0)
#define FRAME __builtin_frame_address(0)

/* What libgc's rules for collecting and growing go by. docs/trace-format.md has the meanings. */
struct collector_state {
	uint64_t allocated, freed;
	uint64_t scanned_bytes, atomic_bytes, root_bytes;
	uint64_t unmapped_bytes, free_before;
	uint64_t divisor, requested_heap, initial_heap, maximum_heap;
	uint32_t thread, flags; /* enum wire_collector */
};

/* One of libgc's collections. */
struct collection {
	uint64_t start, pause, duration; /* the pause is the sum of its stops of the world */
	uint64_t last_stop,
	        last_pause; /* when the one that ended the marking began, and its length */
	uint64_t heap_size, free_bytes;
	struct collector_state state;
	bool is_partial; /* it kept the marks of earlier ones */
	bool is_last;    /* gclife's own, at the end of the process */
};

/* An executable from 0.1.0 that is not position-independent writes to it by this name. */
extern EXPORT THREAD_LOCAL struct gclife_note gclife_note;

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* LTTng's clock. May be called while the world is stopped. */
static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* The same to a few milliseconds, at a fraction of the cost. */
static inline uint64_t clock_coarse(void)
{
	return clock_read(CLOCK_MONOTONIC_COARSE);
}

/* The length of a text, or of as many of its whole characters as fit. */
static inline size_t utf8_length_within(const char *text, size_t most)
{
	size_t length = strnlen(text, most);
	while (length && ((unsigned char)text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

static inline bool text_starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

#endif
