/* One language's state for one target, and the functions with which languages read names. */
#ifndef GCLIFE_INSPECT_READER_H
#define GCLIFE_INSPECT_READER_H

#include "inspect/target.h"

#include <stdatomic.h>
#include <string.h>

/* The host sets the first two fields, and zeroes the rest. */
struct reader {
	const struct target *target;
	const struct language *language;
	const void *release;       /* the language's description of the release that it has found */
	void *state;               /* any memory that the language has reserved */
	struct cached_name *cache; /* for reader_cached() */
	struct source_files *files; /* for source_file.h */
};

/* The type of an object that has no header yet. If it never gets a header, it has no type. */
extern const char type_not_yet[];

/* Returns the word `index` words away from an address that may be wrong, or 0 on failure. */
static inline uintptr_t reader_word(const struct reader *reader, uintptr_t address, long index)
{
	return target_word(reader->target, address, index);
}

static inline uint64_t reader_era(const struct reader *reader)
{
	return atomic_load_explicit(&reader->target->era, memory_order_relaxed);
}

static inline bool has_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/*
 * Reads a name of `length` characters, and returns it interned, in UTF-8. Each character has
 * `width` bytes, which is 1 or 4. A width of 0 means that the bytes are UTF-8 already. The result
 * is null if the characters are unreadable, or do not look like a name.
 */
const char *reader_name(const struct reader *reader, uintptr_t address, size_t length,
                        size_t width);
/* Reads a null-terminated string, and returns it interned. The result is null on failure. */
const char *reader_string(const struct reader *reader, uintptr_t address);

/* Returns the texts that are not null, joined and interned. The result is null on failure. */
const char *reader_join(const struct reader *reader, const char *const *texts, size_t count);
#define READER_JOIN(reader, ...)                                                                   \
	reader_join(reader, (const char *const[]){__VA_ARGS__},                                    \
	            sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))

/* A name that an address leads to, and a number that the language keeps with that name. */
struct found_name {
	const char *name;
	uintptr_t number;
};
typedef struct found_name name_finder(struct reader *reader, uintptr_t address);

/* Returns find(reader, address). A result with a name is cached until the target's era changes. */
struct found_name reader_cached(struct reader *reader, uintptr_t address, name_finder *find);

#endif
