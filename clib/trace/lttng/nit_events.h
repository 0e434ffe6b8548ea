/* The two events of Nit's own --trace, for the sessions and scripts that its users have. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER Nit_Compiler
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "trace/lttng/nit_events.h"

#if !defined(GCLIFE_NIT_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define GCLIFE_NIT_EVENTS_H

#include "module.h"

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT_CLASS(Nit_Compiler, object,
	LTTNG_UST_TP_ARGS(const struct record *, record),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(object_class, record->texts[0])
		lttng_ust_field_integer(uint64_t, object_id, record->numbers[0])))

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(Nit_Compiler, object, Nit_Compiler, Object_Instance,
	LTTNG_UST_TP_ARGS(const struct record *, record))

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(Nit_Compiler, object, Nit_Compiler, Object_Destroy,
	LTTNG_UST_TP_ARGS(const struct record *, record))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
