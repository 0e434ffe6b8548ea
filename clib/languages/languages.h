/*
 * Applies the languages of common/inspect/languages/ to this process. All of these functions need
 * the records lock.
 */
#ifndef GCLIFE_LANGUAGES_H
#define GCLIFE_LANGUAGES_H

#include "inspect/languages/language.h"
#include "libgc/peek.h"

/* How the types of one site's objects are read. */
struct typer {
	const struct language *language; /* null if they cannot be read */
	struct reader *reader;
	int form; /* the result of the language's form_of() */
};

/* Finds out how to read the objects that the code at this return address allocates. */
struct typer languages_find_typer(const void *caller);
/* Whether any language that has been found so far can name fields or variables. */
bool languages_have_labels(void);
void languages_label(const void *object, labeler *put);

/*
 * Returns an object's words for a `struct heap_object`. A large object may begin with a guard page,
 * so its first words are copied, and are zero if that fails. The copy lasts until the next call.
 */
static inline const uintptr_t *languages_words_of(uintptr_t address, size_t size)
{
	static uintptr_t copy[OBJECT_FIRST_WORDS];
	if (LIKELY(size < PEEK_PAGE))
		return (const uintptr_t *)address;
	return peek(address, copy, sizeof copy) ? copy : memset(copy, 0, sizeof copy);
}

#endif
