/*
 * Macros, types and small helpers that the whole runtime uses. docs/architecture.md describes how
 * the parts of the runtime fit together.
 *
 * Locks are taken in this order: the control lock, libgc's own lock, the records lock. The comment
 * on a function says which lock it needs. Code that holds the records lock must not call any libgc
 * function that takes libgc's lock.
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
/* For a function that a sanitizer's own call of dlsym() reaches, before it is ready. */
#ifdef __clang__
#define BEFORE_SANITIZERS __attribute__((no_sanitize("address")))
#else
#define BEFORE_SANITIZERS
#endif
#define HIDDEN __attribute__((visibility("hidden"))) /* saves a load through the GOT */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)
#define CALLER __builtin_return_address(0)
#define FRAME __builtin_frame_address(0)

/*
 * Instrumented code stores the site of its next allocation here. The name is exported because
 * executables that gclife 0.1.0 built without position-independent code refer to it.
 */
extern EXPORT THREAD_LOCAL struct gclife_note gclife_note;

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Reads the clock that LTTng uses, in nanoseconds. May be called while the world is stopped. */
static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* Is much cheaper than clock_now(), but accurate only to a few milliseconds. */
static inline uint64_t clock_coarse(void)
{
	return clock_read(CLOCK_MONOTONIC_COARSE);
}

/* Returns the length of a UTF-8 string, cut to at most `most` bytes at a character boundary. */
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
