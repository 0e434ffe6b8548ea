/*
 * Finds the site of an allocation by an interpreter, from the frames of the interpreted program.
 * inspect/languages/frames.h says what a language provides for this. If a process has several such
 * languages, only the first one that allocates gets lines.
 */
#ifndef GCLIFE_LINES_H
#define GCLIFE_LINES_H

#include "shortcuts.h"

/* The reader of that language, or null. */
extern HIDDEN struct reader *_Atomic lines_reader;

/* The caller is not the interpreter, or the thread is running no interpreted code. */
#define LINES_NONE (STACK_NO_SITE - 1)

/* The language's site_key(), or null, and the words that it gets. */
extern HIDDEN uintptr_t (*_Atomic lines_site_key)(const struct reader *reader,
                                                  uintptr_t *of_thread);
extern HIDDEN THREAD_LOCAL uintptr_t lines_of_thread[WALK_WORDS];

/* Without --stacks, nearly every site follows from a caller and a first key alone. */
static inline uint64_t shortcut_hash(const void *caller, uintptr_t key)
{
	return ((uintptr_t)caller * 0xc2b2ae3d27d4eb4f + key) * 0x9e3779b97f4a7c15;
}

static inline uint32_t lines_shortcut(const void *caller, uintptr_t key)
{
	return shortcut_get(shortcut_hash(caller, key));
}

uint32_t lines_walk_to_site(const void *caller, const void *frame);

/*
 * The fast path, which takes no lock. Returns the number of the site, or STACK_NO_SITE if
 * lines_capture() is needed, or LINES_NONE. Call it only if lines_reader is set.
 */
static inline uint32_t lines_known_site(const void *caller, const void *frame)
{
	__auto_type const site_key = atomic_load_explicit(&lines_site_key, memory_order_acquire);
	const uint32_t site =
	        site_key ? lines_shortcut(caller, site_key(PEEK(lines_reader), lines_of_thread))
	                 : STACK_NO_SITE;
	return LIKELY(site != STACK_NO_SITE) ? site : lines_walk_to_site(caller, frame);
}

void lines_thread_ends(void);
/* Returns true if the language follows calls by their allocations, and so must see each of them. */
static inline bool lines_follow_allocations(void)
{
	return PEEK(lines_reader)->language->passes_over;
}

/*
 * Lets such a language see an allocation that is not sampled. Returns false if the caller is not
 * its interpreter, or if lines_pass_over_slowly() is needed.
 */
bool lines_pass_over(const void *caller, const void *frame);
/* Call this with no lock held. */
void lines_pass_over_slowly(const struct origin *origin);

/* Returns whether an allocation is the interpreter's. Call it with no lock held. */
bool lines_are_read(const struct origin *origin);

/*
 * Fills `capture` with places, and sets its label. Without --stacks it gets only the site's own
 * place. It stays empty where lines_known_site() gives LINES_NONE. Returns whether the caller is
 * the interpreter. Call it with no lock held.
 */
bool lines_capture(const struct origin *origin, bool is_estimate, struct stack_capture *capture);

#endif
