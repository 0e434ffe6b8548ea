#include "replay.h"

/* clang-format off */
#define COPY_NUMBER(type, name, presence) to->name = from->name;
#define COPY_TEXT(name, presence) to->name = from->name;
#define COPY_WORDS(name, presence) to->name = words_of(record);
#define COPY_PACKET(name) to->length = record->length; to->name = words_of(record);
#define CONVERT(KIND, name, ...) \
	case RECORD_##KIND: { \
		G_GNUC_UNUSED const struct name##_record *from = &record->name; \
		struct name##_event *to = &values->name; \
		KIND##_FIELDS(COPY_NUMBER, COPY_TEXT, COPY_WORDS, COPY_PACKET, NO_FIELD) \
		return "gclife:" #name; \
	}
/* clang-format on */

static struct words words_of(const struct record *record)
{
	return (struct words){record->bytes,
	                      (record->length + sizeof(uint64_t) - 1) / sizeof(uint64_t)};
}

/* Returns the name of the record's event, or null if the record is no event. */
static const char *convert(const struct record *record, struct event_values *values)
{
	switch (record->kind) {
		GCLIFE_EVENTS(CONVERT)
	default:
		return NULL;
	}
}

void replay_record(struct event_state *state, const struct reader_extension *const *extensions,
                   struct event event, const struct record *record)
{
	const char *name = convert(record, &event.values);
	const struct event_type *type = name ? event_type_named(extensions, name) : NULL;
	if (type)
		type->take(state, &event);
}
