/* What the compiler calls in sides.c. Only one side runs at a time, so plain accesses will do. */
#include "turns.h"

/* clang-format off */
#define HOOK(type, name, ...) type __tsan_##name(__VA_ARGS__); type __tsan_##name(__VA_ARGS__)
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

HOOK(void, init, void) {}
HOOK(void, func_entry, void *caller) {}
HOOK(void, func_exit, void *unused) {}
HOOK(void, atomic_signal_fence, int order) {}
HOOK(void, read_range, void *at, size_t size) { step(at, size, true); }
HOOK(void, write_range, void *at, size_t size) { step(at, size, false); }
HOOK(void *, memcpy, void *to, const void *from, size_t size) { return memcpy(to, from, size); }
HOOK(void *, memmove, void *to, const void *from, size_t size) { return memmove(to, from, size); }
HOOK(void *, memset, void *to, int byte, size_t size) { return memset(to, byte, size); }

#define PLAIN(size) \
	HOOK(void, read##size, void *at) { step(at, size, true); } \
	HOOK(void, write##size, void *at) { step(at, size, false); } \
	HOOK(void, unaligned_read##size, void *at) { step(at, size, true); } \
	HOOK(void, unaligned_write##size, void *at) { step(at, size, false); }
PLAIN(1) PLAIN(2) PLAIN(4) PLAIN(8) PLAIN(16)

#define ATOMIC(bits, T) \
	HOOK(T, atomic##bits##_load, T *at, int order) { step(at, sizeof *at, true); return *at; } \
	HOOK(void, atomic##bits##_store, T *at, T value, int order) { step(at, sizeof *at, false); *at = value; } \
	HOOK(T, atomic##bits##_exchange, T *at, T value, int order) \
	{ const T old = __tsan_atomic##bits##_load(at, order); *at = value; return old; } \
	HOOK(T, atomic##bits##_fetch_add, T *at, T value, int order) \
	{ const T old = __tsan_atomic##bits##_load(at, order); *at += value; return old; } \
	HOOK(T, atomic##bits##_fetch_or, T *at, T value, int order) \
	{ const T old = __tsan_atomic##bits##_load(at, order); *at |= value; return old; } \
	HOOK(T, atomic##bits##_compare_exchange_val, T *at, T expected, T value, int order, int otherwise) \
	{ const T old = __tsan_atomic##bits##_load(at, order); *at = old == expected ? value : old; return old; } \
	HOOK(bool, atomic##bits##_compare_exchange_strong, T *at, T *expected, T value, int order, int otherwise) \
	{ \
		const T wanted = *expected; \
		return (*expected = __tsan_atomic##bits##_compare_exchange_val(at, wanted, value, order, otherwise)) == wanted; \
	}
ATOMIC(32, uint32_t) ATOMIC(64, uint64_t)

/* NOLINTEND(misc-unused-parameters) */
        /* clang-format on */
