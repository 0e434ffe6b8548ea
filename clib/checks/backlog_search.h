/* What the files of backlog.h share. All of it needs libgc's lock. */
#ifndef GCLIFE_BACKLOG_SEARCH_H
#define GCLIFE_BACKLOG_SEARCH_H

#include "base/runtime.h"

/* Only the start of a large object is looked at. */
enum { BACKLOG_WORDS = 64 };

/* An object that has a finalizer. */
struct finalizable {
	const uintptr_t *words;
	size_t size;
	uintptr_t finalizer;
	bool is_waiting; /* it is unreachable, and its finalizer has not run */
	uint64_t id;     /* 0 until the ids are looked up, or if it is not tracked */
	uint64_t malloc_bytes;
	unsigned descriptors;
	bool is_estimated; /* `malloc_bytes` includes the chunks that its own lead to */
};

struct backlog_search {
	struct finalizable *objects, *end;
};

#define FOR_EACH_FINALIZABLE(object, search)                                                       \
	for (struct finalizable *object = (search)->objects; object < (search)->end; object++)

static inline size_t finalizable_words(const struct finalizable *object)
{
	const size_t words = object->size / sizeof *object->words;
	return words < BACKLOG_WORDS ? words : BACKLOG_WORDS;
}

/*
 * An object that has released something may still have its address or number, which has since been
 * given to another. Of two that claim one thing, a reachable one wins, and else the younger.
 */
static inline bool finalizable_wins(const struct finalizable *object,
                                    const struct finalizable *rival)
{
	return !rival || (rival->is_waiting && (!object->is_waiting || object->id > rival->id));
}

/* Whether a word could be an address from malloc. It does not read the memory. */
bool backlog_may_be_chunk(uintptr_t word);
/* These two set that field of each waiting object, and return the sum. */
uint64_t backlog_find_malloc_bytes(const struct backlog_search *search);
uint64_t backlog_find_descriptors(const struct backlog_search *search);
/*
 * When main() has returned, all that its variables held is unreachable, although it never waited.
 * This clears the figures of objects that one data structure has many of. Needs the records lock.
 */
void backlog_drop_structures(const struct backlog_search *search);

#endif
