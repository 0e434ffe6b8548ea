/* The two tracepoints of naive.c. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER naive
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "naive_events.h"

#if !defined(NAIVE_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define NAIVE_EVENTS_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(naive, birth,
	LTTNG_UST_TP_ARGS(const void *, object, size_t, size),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer_hex(uintptr_t, address, (uintptr_t)object)
		lttng_ust_field_integer(size_t, size, size)))

LTTNG_UST_TRACEPOINT_EVENT(naive, death,
	LTTNG_UST_TP_ARGS(const void *, object),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_integer_hex(uintptr_t, address, (uintptr_t)object)))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
