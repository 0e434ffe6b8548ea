/* The events of the provider `gclife`. docs/trace-format.md says what the fields mean. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER gclife
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "lttng/gclife_events.h"

#if !defined(GCLIFE_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define GCLIFE_EVENTS_H

#include "calls/call_provider.h"
#include "provider.h"

#include <errno.h>
#include <lttng/tracepoint.h>
#include <unistd.h>

/* clang-format off */
#define IDENTITY_FIELDS \
	lttng_ust_field_integer_hex(uint64_t, process, identity->process) \
	lttng_ust_field_integer_nowrite(uint64_t, recording, identity->recording)

#define OBJECT_FIELDS \
	lttng_ust_field_string(object_class, *object->site->type ? object->site->type : object->site->label) \
	lttng_ust_field_integer(uint64_t, object_id, object->id) \
	lttng_ust_field_integer(uint64_t, size, object->size) \
	lttng_ust_field_string(site, object->site->label) \
	lttng_ust_field_integer(uint32_t, site_id, object->site->number)

/*
 * LTTng evaluates every field to run a filter, and the written ones again to write them. So
 * `balance` ends above zero exactly when some session took the event.
 */
LTTNG_UST_TRACEPOINT_EVENT(gclife, process_start,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct process_start *, start, int *, balance),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, version, (++*balance, WIRE_VERSION))
		lttng_ust_field_integer_nowrite(int, filtered, --*balance)
		lttng_ust_field_integer(int32_t, pid, getpid())
		lttng_ust_field_string(program, program_invocation_short_name)
		lttng_ust_field_string(deaths, start->deaths)
		lttng_ust_field_integer(uint64_t, sample, start->sample)
		lttng_ust_field_integer(uint64_t, first_id, start->first_id)
		lttng_ust_field_integer_hex(uint32_t, flags, start->flags)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, process_end,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct process_end *, end),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, born, end->born)
		lttng_ust_field_integer(uint64_t, gone, end->gone)
		lttng_ust_field_integer(uint64_t, lost, end->lost)
		lttng_ust_field_integer_hex(uint32_t, flags, end->flags)
		lttng_ust_field_integer_hex(uint64_t, check, end->check)
		IDENTITY_FIELDS))

/*
 * These two are never written. A session asks for the last records by enabling `detach`, and
 * `stay` tells that from a wildcard, which enables both.
 */
LTTNG_UST_TRACEPOINT_EVENT(gclife, detach, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(gclife, stay, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())

LTTNG_UST_TRACEPOINT_EVENT(gclife, module,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct module *, module),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(path, module->path)
		lttng_ust_field_string(build_id, module->build_id)
		lttng_ust_field_integer_hex(uint64_t, start, module->span.start)
		lttng_ust_field_integer_hex(uint64_t, end, module->span.end)
		lttng_ust_field_integer_hex(uint64_t, bias, module->bias)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, stack,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct stack *, stack),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, stack_id, stack->number)
		lttng_ust_field_integer(uint8_t, truncated, stack->depth == MAX_STACK_DEPTH)
		lttng_ust_field_sequence_hex(uintptr_t, frames, stack->frames, uint32_t, stack->depth)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, site,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct site *, site),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, site_id, site->number)
		lttng_ust_field_string(type, site->type)
		lttng_ust_field_string(file, site->file)
		lttng_ust_field_integer(uint32_t, line, site->line)
		lttng_ust_field_string(function, site->function)
		lttng_ust_field_string(host, site->host)
		lttng_ust_field_integer_hex(uint64_t, caller, (uintptr_t)site->caller)
		lttng_ust_field_integer(uint32_t, stack_id, site->stack ? site->stack->number : 0)
		lttng_ust_field_integer(uint64_t, usual_size, site->usual_size)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, collection,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct collection *, collection),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, number, collection->number)
		lttng_ust_field_integer(uint64_t, start_ns, collection->start)
		lttng_ust_field_integer(uint64_t, pause_ns, collection->pause)
		lttng_ust_field_integer(uint64_t, duration_ns, collection->duration)
		lttng_ust_field_integer(uint64_t, heap_size, collection->heap_size)
		lttng_ust_field_integer(uint64_t, free_bytes, collection->free_bytes)
		lttng_ust_field_integer(uint8_t, census, collection->census)
		IDENTITY_FIELDS))

/* Words, not bytes: babeltrace2 builds an object for each element. */
LTTNG_UST_TRACEPOINT_EVENT(gclife, packed,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct packet *, packet),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, sequence, packet->sequence)
		lttng_ust_field_integer(uint64_t, first_id, packet->first_id)
		lttng_ust_field_integer(uint32_t, length, packet->length)
		lttng_ust_field_sequence_hex(uint64_t, words, packet->words, uint32_t, (packet->length + 7) / 8)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, heap,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, uint64_t, snapshot, const struct packet *, packet),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, snapshot, snapshot)
		lttng_ust_field_integer(uint64_t, sequence, packet->sequence)
		lttng_ust_field_integer(uint32_t, length, packet->length)
		lttng_ust_field_sequence_hex(uint64_t, words, packet->words, uint32_t, (packet->length + 7) / 8)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, object_instance,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct object *, object, uint32_t, thread, const char *, tag),
	LTTNG_UST_TP_FIELDS(
		OBJECT_FIELDS
		lttng_ust_field_integer(uint32_t, thread, thread)
		lttng_ust_field_string(tag, tag)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_ENUM(gclife, cause,
	LTTNG_UST_TP_ENUM_VALUES(
		lttng_ust_field_enum_value("died", WIRE_CAUSE_DIED)
		lttng_ust_field_enum_value("freed", WIRE_CAUSE_FREED)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, object_destroy,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct object *, object, uint8_t, cause),
	LTTNG_UST_TP_FIELDS(
		OBJECT_FIELDS
		lttng_ust_field_enum(gclife, cause, uint8_t, cause, cause)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, object_resize,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct object *, object),
	LTTNG_UST_TP_FIELDS(
		OBJECT_FIELDS
		IDENTITY_FIELDS))

#include "lttng/call_events.h"
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
