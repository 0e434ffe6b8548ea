/*
 * The fields of each event, in the form in which the reader hands them on. For the event `site`
 * this file declares struct site_event, with a member for each field, and site_fields(), which
 * describes those members. gclife's own events come from format/event_table.h.
 */
#ifndef GCLIFE_EVENT_FIELDS_H
#define GCLIFE_EVENT_FIELDS_H

#include "format/event_table.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* clang-format off */
/* The events that the runtime does not write: the plugin's caveats, and those of LTTng-UST itself. */
#define OTHER_EVENTS(X) \
	X(CAVEAT, caveat) X(PROFILED_CALL, profiled_call) X(LOADED_FILE, loaded_file) \
	X(LOADED_LIBRARY, loaded_library) X(BUILD_ID, build_id) X(PROCESS_NAME, process_name)

#define CAVEAT_FIELDS(N, T, W, P, U) T(text, REQUIRED)
/* Only the plugin's copies of gclife's own calls have `function`. */
#define PROFILED_CALL_FIELDS(N, T, W, P, U) \
	N(x64, addr, OPTIONAL) N(x64, call_site, OPTIONAL) T(function, OPTIONAL)
#define LOADED_LIBRARY_FIELDS(N, T, W, P, U) \
	N(x64, baddr, REQUIRED) N(u64, memsz, REQUIRED) T(path, REQUIRED)
#define LOADED_FILE_FIELDS(N, T, W, P, U) LOADED_LIBRARY_FIELDS(N, T, W, P, U) N(u8, is_pic, REQUIRED)
#define BUILD_ID_FIELDS(N, T, W, P, U) N(x64, baddr, REQUIRED) W(build_id, REQUIRED)
#define PROCESS_NAME_FIELDS(N, T, W, P, U) T(procname, REQUIRED)
/* clang-format on */

struct words {
	const uint64_t *items;
	size_t count;
};

/* All numbers are held as uint64_t. Their sort says how the plugin shows them. */
enum field_sort { FIELD_UNSIGNED, FIELD_SIGNED, FIELD_HEX, FIELD_CAUSE, FIELD_TEXT, FIELD_WORDS };

/* A list of these ends with one that has no name. */
struct event_field {
	const char *name;
	enum field_sort sort;
	bool is_optional; /* if the trace lacks the field, its value is 0, "" or no words */
	size_t offset;    /* in struct event_values */
};

/* clang-format off */
#define MEMBER_NUMBER(type, name, presence) uint64_t name;
#define MEMBER_TEXT(name, presence) const char *name;
#define MEMBER_WORDS(name, presence) struct words name;
#define MEMBER_PACKET(name) uint64_t length; struct words name;
#define EVENT_STRUCT(KIND, name, ...) \
	struct name##_event { KIND##_FIELDS(MEMBER_NUMBER, MEMBER_TEXT, MEMBER_WORDS, MEMBER_PACKET, NO_FIELD) }; \
	const struct event_field *name##_fields(void);
#define EVENT_MEMBER(KIND, name, ...) struct name##_event name;
#define READ_EVENTS(X) GCLIFE_EVENTS(X) NIT_EVENTS(X) OTHER_EVENTS(X)
READ_EVENTS(EVENT_STRUCT)

struct event_values {
	union { READ_EVENTS(EVENT_MEMBER) }; /* must come first */
	uint64_t process; /* only the events of GCLIFE_EVENTS have it */
};
/* clang-format on */

static inline void *field_in(const void *values, const struct event_field *field)
{
	return (char *)values + field->offset;
}

#endif
