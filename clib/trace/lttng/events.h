/*
 * The events of the provider `gclife`, each from a record's numbers (N), texts (T) and bytes.
 * docs/trace-format.md says what the fields mean.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER gclife
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "trace/lttng/events.h"

#if !defined(GCLIFE_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define GCLIFE_EVENTS_H

#include "module.h"

#include <lttng/tracepoint.h>

/* clang-format off */
#define N(index, type, name) lttng_ust_field_integer(type, name, (type)record->numbers[index])
#define HEX(index, type, name) lttng_ust_field_integer_hex(type, name, (type)record->numbers[index])
#define T(index, name) lttng_ust_field_string(name, record->texts[index] ? record->texts[index] : "")
#define WORDS(name) lttng_ust_field_sequence_hex(uint64_t, name, record->bytes, uint32_t, (record->length + 7) / 8)
#define PACKET lttng_ust_field_integer(uint32_t, length, record->length) WORDS(words)

/* `balance` is for process_start. */
#define PLAIN_EVENT(name, fields) LTTNG_UST_TRACEPOINT_EVENT(gclife, name, \
	LTTNG_UST_TP_ARGS(const struct emitter *, emitter, const struct record *, record, int *, balance), \
	LTTNG_UST_TP_FIELDS(fields \
		lttng_ust_field_integer_hex(uint64_t, process, emitter->process) \
		lttng_ust_field_integer_nowrite(uint64_t, recording, ((void)balance, (void)record, emitter->recording))))
#define EVENT(name, fields) LTTNG_UST_TRACEPOINT_EVENT(gclife, name, \
	LTTNG_UST_TP_ARGS(const struct emitter *, emitter, const struct record *, record, int *, balance), \
	LTTNG_UST_TP_FIELDS(fields \
		lttng_ust_field_integer_hex(uint64_t, process, emitter->process) \
		lttng_ust_field_integer(uint64_t, at_ns, emitter->time) \
		lttng_ust_field_integer_nowrite(uint64_t, recording, ((void)balance, (void)record, emitter->recording))))

/*
 * LTTng evaluates every field to run a filter, and the written ones again to write them. So
 * `balance` ends above zero exactly when some session took the event.
 */
EVENT(process_start,
	lttng_ust_field_integer(uint32_t, version, (++*balance, WIRE_VERSION))
	lttng_ust_field_integer_nowrite(int, filtered, --*balance)
	N(0, int32_t, pid) T(0, program) T(1, deaths) N(1, uint64_t, sample) N(2, uint64_t, first_id)
	HEX(3, uint32_t, flags) HEX(4, uint64_t, recorder))
EVENT(process_end, N(0, uint64_t, born) N(1, uint64_t, gone) N(2, uint64_t, lost) HEX(3, uint32_t, flags)
	lttng_ust_field_integer_hex(uint64_t, check, record->numbers[4] + emitter->check))
/* From the recorder, whose number is its `process`. */
EVENT(recording_end, N(0, uint64_t, born) N(1, uint64_t, gone) HEX(2, uint32_t, flags))

/*
 * These two are never written. A session asks for the last records by enabling `detach`, and
 * `stay` tells that from a wildcard, which enables both.
 */
LTTNG_UST_TRACEPOINT_EVENT(gclife, detach, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())
LTTNG_UST_TRACEPOINT_EVENT(gclife, stay, LTTNG_UST_TP_ARGS(void), LTTNG_UST_TP_FIELDS())

EVENT(module, T(0, path) T(1, build_id) HEX(0, uint64_t, start) HEX(1, uint64_t, end) HEX(2, uint64_t, bias)
	HEX(3, uint64_t, digest))
EVENT(stack, N(0, uint32_t, stack_id) N(1, uint8_t, truncated) WORDS(frames))
EVENT(site, N(0, uint32_t, site_id) T(0, type) T(1, file) N(1, uint32_t, line) T(2, function) T(3, host)
	HEX(2, uint64_t, caller) N(3, uint32_t, stack_id) N(4, uint64_t, usual_size)
	T(4, inner) T(5, inner_function) WORDS(callers) N(5, uint8_t, scanned) T(6, source) T(7, type_source))
EVENT(header, N(0, uint32_t, site_id) HEX(1, uint64_t, word) T(0, class_name))
EVENT(note, T(0, text))
EVENT(collection, N(0, uint64_t, number) N(1, uint64_t, start_ns) N(2, uint64_t, pause_ns)
	N(3, uint64_t, duration_ns) N(4, uint64_t, heap_size) N(5, uint64_t, free_bytes) N(6, uint8_t, census)
	N(7, uint8_t, partial) N(8, uint64_t, last_stop_ns) N(9, uint64_t, last_pause_ns))
EVENT(collector, N(0, uint64_t, allocated) N(1, uint64_t, freed) N(2, uint64_t, scanned_bytes)
	N(3, uint64_t, atomic_bytes) N(4, uint64_t, root_bytes) N(5, uint64_t, unmapped_bytes)
	N(6, uint64_t, free_before) N(7, uint64_t, divisor) N(8, uint64_t, requested_heap)
	N(9, uint64_t, initial_heap) N(10, uint64_t, maximum_heap) N(11, uint32_t, thread) HEX(12, uint32_t, flags))
EVENT(sparse_blocks, N(0, uint64_t, number) WORDS(words))
EVENT(large_block, N(0, uint32_t, site_id) N(1, uint64_t, size))
EVENT(hidden_pointer, N(0, uint32_t, site_id) N(1, uint64_t, objects) N(2, uint64_t, bytes) N(3, uint8_t, place)
	HEX(4, uint64_t, where) N(5, uint64_t, offset))
EVENT(sweep_end, N(0, uint64_t, number))
EVENT(pause, N(0, uint64_t, start_ns) N(1, uint64_t, pause_ns))
EVENT(cycles, N(0, uint64_t, search) WORDS(words))
/* Words, not bytes: babeltrace2 builds an object for each element. */
EVENT(packed, N(0, uint64_t, sequence) N(1, uint64_t, first_id) PACKET)
EVENT(heap, N(0, uint64_t, snapshot) N(1, uint64_t, sequence) PACKET)
/* Its third number, the marked bytes, is for the recorder. */
EVENT(peak, N(0, uint64_t, snapshot) N(1, uint64_t, sequence) PACKET)

LTTNG_UST_TRACEPOINT_ENUM(gclife, cause,
	LTTNG_UST_TP_ENUM_VALUES(
		lttng_ust_field_enum_value("died", WIRE_CAUSE_DIED)
		lttng_ust_field_enum_value("freed", WIRE_CAUSE_FREED)))

#define OBJECT T(0, object_class) N(0, uint64_t, object_id) N(1, uint64_t, size) T(1, site) N(2, uint32_t, site_id)
PLAIN_EVENT(object_instance, OBJECT N(3, uint32_t, thread) T(2, tag))
PLAIN_EVENT(object_destroy, OBJECT lttng_ust_field_enum(gclife, cause, uint8_t, cause, (uint8_t)record->numbers[3]))
PLAIN_EVENT(object_resize, OBJECT)

/* Most of the events of calls have a thread and a tag first in their records, and last in their fields. */
#define ORIGIN N(0, uint32_t, thread) T(0, tag)
#define USAGE(first) N(first, uint64_t, time_ns) N(first + 1, uint64_t, cpu_ns) \
	N(first + 2, uint64_t, objects) N(first + 3, uint64_t, bytes)

EVENT(function, N(0, uint32_t, function_id) T(0, module) T(1, name) N(1, int32_t, arity) T(2, parameters)
	T(3, file) N(2, uint32_t, line) T(4, host) HEX(3, uint64_t, address) T(5, source))
EVENT(breakpoint, T(0, action) T(1, kind) T(2, pattern) N(0, int64_t, matched))
EVENT(calls, N(0, uint64_t, sequence) N(1, uint32_t, thread) PACKET)
PLAIN_EVENT(call_entry, T(1, function) T(2, arguments) HEX(2, uint64_t, caller) N(1, uint32_t, function_id) USAGE(4) ORIGIN)
PLAIN_EVENT(call_exit, T(1, function) T(2, result) N(3, uint8_t, unwound) N(1, uint32_t, function_id) USAGE(4) ORIGIN)
EVENT(meta_call, T(1, function) N(8, uint8_t, returned) T(2, values) HEX(2, uint64_t, caller)
	N(1, uint32_t, function_id) ORIGIN)
EVENT(call_totals, T(0, function) N(2, uint64_t, counted) N(3, uint64_t, timed) N(4, uint64_t, missed)
	N(5, uint64_t, own_ns) N(6, uint64_t, total_ns) N(7, uint64_t, cpu_ns) N(8, uint64_t, own_objects)
	N(9, uint64_t, objects) N(10, uint64_t, own_bytes) N(11, uint64_t, bytes) N(1, uint32_t, function_id)
	N(0, uint32_t, thread))
EVENT(process_calls, N(0, uint64_t, packets) N(1, uint64_t, events) N(2, uint64_t, totals) N(3, uint64_t, lost)
	HEX(4, uint32_t, flags))
EVENT(thread_last, N(0, uint32_t, thread) USAGE(1))
EVENT(thread_spawn, N(1, uint32_t, parent) ORIGIN)
EVENT(thread_exit, ORIGIN)
EVENT(message_send, T(1, channel) HEX(1, uint64_t, message) ORIGIN)
EVENT(message_receive, T(1, channel) HEX(1, uint64_t, message) N(2, uint32_t, sender) ORIGIN)
EVENT(token, N(3, uint64_t, label) N(4, uint64_t, serial) N(5, uint8_t, received) T(1, channel)
	HEX(1, uint64_t, message) ORIGIN)
EVENT(probe, N(1, uint32_t, number) N(2, int64_t, i1) N(3, int64_t, i2) N(4, int64_t, i3) N(5, int64_t, i4)
	T(1, s1) T(2, s2) T(3, s3) T(4, s4) ORIGIN)
EVENT(probe_text, T(1, text) ORIGIN)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
