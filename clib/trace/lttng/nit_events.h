/* The two events of Nit's own --trace, so that its users' sessions and scripts keep working. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER Nit_Compiler
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "trace/lttng/nit_events.h"

#if !defined(GCLIFE_NIT_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define GCLIFE_NIT_EVENTS_H

#include "fields.h"

/* clang-format off */
/* Nit's events can have no field of ours. So their text raises `balance`, as events.h explains. */
#define NIT_TEXT(name, presence) lttng_ust_field_string(name, \
	(++*balance, fields->name ? fields->name : ""))
#define NIT_TRACEPOINT(KIND, name, ...) LTTNG_UST_TRACEPOINT_EVENT(Nit_Compiler, name, \
	LTTNG_UST_TP_ARGS(const struct name##_record *, fields, int *, balance), \
	LTTNG_UST_TP_FIELDS(KIND##_FIELDS(FIELD_NUMBER, NIT_TEXT, NO_FIELD, NO_FIELD, NO_FIELD)))
NIT_EVENTS(NIT_TRACEPOINT)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
