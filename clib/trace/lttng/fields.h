/*
 * The LTTng field for each sort of field in format/event_table.h. The macros are expanded within a
 * tracepoint, whose arguments include `record` and its `fields`.
 */
#ifndef GCLIFE_FIELDS_H
#define GCLIFE_FIELDS_H

#include "format/lttng_module.h"

#include <lttng/tracepoint.h>

/* clang-format off */
#define FIELD_u8(name) lttng_ust_field_integer(uint8_t, name, (uint8_t)fields->name)
#define FIELD_u32(name) lttng_ust_field_integer(uint32_t, name, (uint32_t)fields->name)
#define FIELD_u64(name) lttng_ust_field_integer(uint64_t, name, fields->name)
#define FIELD_i32(name) lttng_ust_field_integer(int32_t, name, (int32_t)fields->name)
#define FIELD_i64(name) lttng_ust_field_integer(int64_t, name, (int64_t)fields->name)
#define FIELD_x32(name) lttng_ust_field_integer_hex(uint32_t, name, (uint32_t)fields->name)
#define FIELD_x64(name) lttng_ust_field_integer_hex(uint64_t, name, fields->name)
#define FIELD_cause(name) lttng_ust_field_enum(gclife, cause, uint8_t, name, (uint8_t)fields->name)

#define FIELD_NUMBER(type, name, presence) FIELD_##type(name)
#define FIELD_TEXT(name, presence) lttng_ust_field_string(name, fields->name ? fields->name : "")
#define FIELD_WORDS(name, presence) \
	lttng_ust_field_sequence_hex(uint64_t, name, record->bytes, uint32_t, (record->length + 7) / 8)
#define FIELD_PACKET(name) \
	lttng_ust_field_integer(uint32_t, length, record->length) FIELD_WORDS(name, REQUIRED)

#define FIELD_IF_TIMED lttng_ust_field_integer(uint64_t, at_ns, emitter->time)
#define FIELD_IF_UNTIMED
/* clang-format on */

#endif
