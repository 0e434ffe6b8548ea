/*
 * The tracepoints of the provider `gclife`, made from format/event_table.h. LTTng-UST includes this
 * file several times, with another meaning for its macros each time.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER gclife
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "trace/lttng/events.h"

#if !defined(GCLIFE_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define GCLIFE_EVENTS_H

#include "fields.h"

/* clang-format off */
LTTNG_UST_TRACEPOINT_ENUM(gclife, cause,
	LTTNG_UST_TP_ENUM_VALUES(
		lttng_ust_field_enum_value("died", WIRE_CAUSE_DIED)
		lttng_ust_field_enum_value("freed", WIRE_CAUSE_FREED)))

/*
 * LTTng evaluates every field to run a filter, and evaluates the written fields again to write
 * them. `process` is written and `recording` is not, so `balance` ends above zero exactly when some
 * session took the event.
 */
#define TRACEPOINT(KIND, name, time, flags) LTTNG_UST_TRACEPOINT_EVENT(gclife, name, \
	LTTNG_UST_TP_ARGS(const struct emitter *, emitter, const struct record *, record, \
		const struct name##_record *, fields, int *, balance), \
	LTTNG_UST_TP_FIELDS( \
		KIND##_FIELDS(FIELD_NUMBER, FIELD_TEXT, FIELD_WORDS, FIELD_PACKET, NO_FIELD) \
		lttng_ust_field_integer_hex(uint64_t, process, (++*balance, emitter->process)) \
		FIELD_IF_##time \
		lttng_ust_field_integer_nowrite(uint64_t, recording, \
			(--*balance, (void)record, emitter->recording))))
GCLIFE_EVENTS(TRACEPOINT)

/*
 * These two events are never written. A session asks for a process's last records by enabling
 * `detach` without `stay`. A wildcard enables both, and so does not ask by accident.
 */
LTTNG_UST_TRACEPOINT_EVENT(gclife, detach, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(gclife, stay, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
