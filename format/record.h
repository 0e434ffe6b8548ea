/*
 * A record is one event as the runtime hands it on, either to the LTTng module or, through the
 * ring, to the recorder. Its kinds and their fields come from event_table.h.
 */
#ifndef GCLIFE_RECORD_H
#define GCLIFE_RECORD_H

#include "event_table.h"
#include "wire.h"

#include <stddef.h>

#define ALL_RECORDS(X) GCLIFE_EVENTS(X) NIT_EVENTS(X) GATHERED_RECORDS(X)

/* clang-format off */
#define RECORD_ENUMERATOR(KIND, name, ...) RECORD_##KIND, RECORD_KIND_OF_##name = RECORD_##KIND,
enum record_kind { ALL_RECORDS(RECORD_ENUMERATOR) RECORD_KINDS };

/* A record has room for the numbers and the texts of whichever kind has the most. */
#define RECORD_NUMBER(type, name, presence) uint64_t name;
#define RECORD_UNWRITTEN(name) uint64_t name;
#define RECORD_TEXT(name, presence) const char *name;
#define RECORD_PARTS(KIND, name, ...) \
	struct name##_numbers { KIND##_FIELDS(RECORD_NUMBER, NO_FIELD, NO_FIELD, NO_FIELD, RECORD_UNWRITTEN) }; \
	struct name##_texts { KIND##_FIELDS(NO_FIELD, RECORD_TEXT, NO_FIELD, NO_FIELD, NO_FIELD) };
ALL_RECORDS(RECORD_PARTS)
#define RECORD_NUMBERS_OF(KIND, name, ...) struct name##_numbers name;
#define RECORD_TEXTS_OF(KIND, name, ...) struct name##_texts name;
enum {
	RECORD_NUMBERS = sizeof(union { ALL_RECORDS(RECORD_NUMBERS_OF) }) / sizeof(uint64_t),
	RECORD_TEXTS = sizeof(union { ALL_RECORDS(RECORD_TEXTS_OF) }) / sizeof(char *),
	RECORD_BYTES = 16 * 1024,
};

/*
 * The fields of one kind, such as struct site_record. The spare members give all of these the
 * shape of `numbers` and `texts` in struct record, and make an initializer clear what is unused.
 */
#define RECORD_STRUCT(KIND, name, ...) \
	struct name##_record { \
		KIND##_FIELDS(RECORD_NUMBER, NO_FIELD, NO_FIELD, NO_FIELD, RECORD_UNWRITTEN) \
		char spare_numbers[RECORD_NUMBERS * sizeof(uint64_t) - sizeof(struct name##_numbers)]; \
		KIND##_FIELDS(NO_FIELD, RECORD_TEXT, NO_FIELD, NO_FIELD, NO_FIELD) \
		char spare_texts[RECORD_TEXTS * sizeof(char *) - sizeof(struct name##_texts)]; \
	};
ALL_RECORDS(RECORD_STRUCT)
#define RECORD_MEMBER(KIND, name, ...) struct name##_record name;
/* clang-format on */

/* A null text is written as an empty one. */
struct record {
	enum record_kind kind;
	uint32_t length; /* of `bytes`; at most RECORD_BYTES */
	union {
		/* This view is only for code that copies a record of any kind. */
		struct {
			uint64_t numbers[RECORD_NUMBERS];
			const char *texts[RECORD_TEXTS];
		};
		ALL_RECORDS(RECORD_MEMBER)
	};
	const void *bytes; /* must be readable up to the end of its last word */
};

/* These make a record from an event's name and its fields: RECORD(note, .text = "hello"). */
#define RECORD(name, ...) RECORD_WITH_BYTES(name, NULL, 0, __VA_ARGS__)
#define RECORD_WITH_BYTES(name, start, size, ...)                                                  \
	((struct record){.kind = RECORD_KIND_OF_##name,                                            \
	                 .length = (uint32_t)(size),                                               \
	                 .name = {__VA_ARGS__},                                                    \
	                 .bytes = (start)})

#define RECORD_FLAGS(KIND, name, time, flags) EVENT_##time | (flags),
#define RECORD_NAME(KIND, name, ...) #name,

/* Whether the kind has any of these bits of enum event_flag. */
static inline bool record_is(enum record_kind kind, unsigned flags)
{
	static const uint16_t flags_of[] = {ALL_RECORDS(RECORD_FLAGS)};
	return flags_of[kind] & flags;
}

/* The name of the kind's event, without its provider. */
static inline const char *record_name(enum record_kind kind)
{
	static const char *const names[] = {ALL_RECORDS(RECORD_NAME)};
	return names[kind];
}

static inline bool record_is_nit(enum record_kind kind)
{
	return kind == RECORD_NIT_INSTANCE || kind == RECORD_NIT_DESTROY;
}

/* A site's number and an object's size in one word. */
typedef uint64_t detail_t;
enum { DETAIL_SIZE_BITS = 40, MAX_SITES = 1 << (64 - DETAIL_SIZE_BITS) };

static inline detail_t detail_make(uint32_t site, size_t size)
{
	return (uint64_t)site << DETAIL_SIZE_BITS | size;
}

static inline uint32_t detail_site(detail_t detail)
{
	return (uint32_t)(detail >> DETAIL_SIZE_BITS);
}

static inline uint64_t detail_size(detail_t detail)
{
	return detail & (((uint64_t)1 << DETAIL_SIZE_BITS) - 1);
}

/* A thread's log holds this many births, and an encoded birth takes at most 10 bytes. */
enum { LOG_CAPACITY = 512, BIRTHS_BYTES = LOG_CAPACITY * 10 };

#endif
