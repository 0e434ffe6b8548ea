/*
 * A language whose objects tell their own types. Each is a file in languages/.
 *
 * A program writes an object's header after libgc has returned it, so that is read when the log is
 * drained. Every function here runs under the records lock, while the program's threads go on. It
 * must not call into the language, nor follow an address except through peek().
 */
#ifndef GCLIFE_LANGUAGE_H
#define GCLIFE_LANGUAGE_H

#include "base/span.h"
#include "libgc/peek.h"

enum { NEWBORN_WORDS = 4 };

/* An object whose birth has not been written yet. */
struct newborn {
	const uintptr_t *words; /* of a large one, only the first NEWBORN_WORDS */
	size_t size;
	int form; /* of its site */
	bool is_atomic, is_uncollectable;
	bool is_from_other_allocator; /* than GC_malloc, GC_malloc_atomic and GC_malloc_kind */
	bool is_in_batch;  /* it may not have been used: then its first word is the batch's link */
	bool ends_batch;   /* so that link is 0 */
	uintptr_t address; /* Only type_of() is given this. */
};

/* A large object may begin with a guard page, which gives zeros. They last until the next call. */
static inline const uintptr_t *newborn_words(uintptr_t address, size_t size)
{
	static uintptr_t copy[NEWBORN_WORDS];
	if (LIKELY(size < PEEK_PAGE))
		return (const uintptr_t *)address;
	return peek(address, copy, sizeof copy) ? copy : memset(copy, 0, sizeof copy);
}

/* For an object that has no header yet. If it never gets one, it has no type. */
extern const char type_not_yet[];

/* What the first words of a site's objects have shown so far. */
struct header {
	uintptr_t word, other; /* that of the type, and the last one that agreed with it */
	const char *name;      /* mangled; may be null */
	bool is_mixed;         /* they are not all of one type */
	bool is_provisional;   /* only objects that may have been unfinished have shown the type */
};

/* How one more object compares with those that a header describes. */
enum header_fit {
	HEADER_FITS,
	HEADER_BLANK, /* The object has no header, which a constructor may yet give it. */
	HEADER_WRONG, /* The object is of another type or of none, unless it is unfinished. */
	HEADER_OF_OTHER_TYPE, /* The object is of another type, whether or not it is finished. */
};

/* Names the word at an offset in an object. With LABEL_VARIABLE, the object is a variable. */
typedef void labeler(const void *object, size_t offset, const char *name);
#define LABEL_VARIABLE SIZE_MAX

struct language {
	const char *name;
	bool (*is_in)(const struct link_map *module);
	/* Whether the module lays its objects out as this reader expects. May be null. */
	bool (*is_known)(const struct link_map *module);
	/* Of a call to libgc in this exported function, or in none (""). May be null. */
	int (*form_of)(const char *function);
	/* Code that lies in no module is its own, and allocates as its library does. */
	bool generates_code;

	/* Where one site makes many types: a text that lasts, type_not_yet, or null for none. */
	const char *(*type_of)(const struct newborn *object);
	/* Or else, where each makes one: takes in one more object, and updates the header. */
	enum header_fit (*read_header)(struct header *header, const struct newborn *object);

	/* Of any live object, of this size in libgc's terms, for a snapshot. May be null. */
	void (*label)(const uintptr_t *object, size_t size, labeler *put);
};

#endif
