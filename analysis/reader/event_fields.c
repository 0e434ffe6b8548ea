#include "event_fields.h"

/* clang-format off */
#define SORT_u8 FIELD_UNSIGNED
#define SORT_u32 FIELD_UNSIGNED
#define SORT_u64 FIELD_UNSIGNED
#define SORT_i32 FIELD_SIGNED
#define SORT_i64 FIELD_SIGNED
#define SORT_x32 FIELD_HEX
#define SORT_x64 FIELD_HEX
#define SORT_cause FIELD_CAUSE

enum { REQUIRED = false, OPTIONAL = true };

#define NUMBER(type, name, presence) {#name, SORT_##type, presence, offsetof(this_event, name)},
#define TEXT(name, presence) {#name, FIELD_TEXT, presence, offsetof(this_event, name)},
#define WORDS(name, presence) {#name, FIELD_WORDS, presence, offsetof(this_event, name)},
#define PACKET(name) NUMBER(u32, length, REQUIRED) WORDS(name, REQUIRED)

/* Each list is within a function, so that `this_event` can name another structure in each. */
#define DESCRIBE(KIND, name, ...) \
	const struct event_field *name##_fields(void) \
	{ \
		typedef struct name##_event this_event; \
		static const struct event_field fields[] = { \
			KIND##_FIELDS(NUMBER, TEXT, WORDS, PACKET, NO_FIELD) __VA_ARGS__ {0}}; \
		return fields; \
	}
#define WITH_PROCESS(KIND, name, ...) \
	DESCRIBE(KIND, name, {"process", FIELD_HEX, REQUIRED, offsetof(struct event_values, process)},)
#define WITHOUT_PROCESS(KIND, name, ...) DESCRIBE(KIND, name, )

GCLIFE_EVENTS(WITH_PROCESS)
NIT_EVENTS(WITHOUT_PROCESS)
OTHER_EVENTS(WITHOUT_PROCESS)
/* clang-format on */
