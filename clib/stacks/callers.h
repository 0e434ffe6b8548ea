/*
 * Finds the site of an allocation that has no note, which is the innermost frame of the user's own
 * code. Only the frames of wrappers and of the language's library are walked, so an allocation that
 * the user's code makes directly needs no walk.
 *
 * The frames up to the site are called the path. A hash of the path tells sites apart.
 */
#ifndef GCLIFE_CALLERS_H
#define GCLIFE_CALLERS_H

#include "shortcuts.h"
#include "unwinder.h"

static inline uint64_t callers_hash(uint64_t hash, uintptr_t address)
{
	return ((hash << 23 | hash >> 41) ^ address) * 0x9e3779b97f4a7c15;
}

/*
 * A short path has a shortcut for each of its frames, under a hash of the frames up to that one.
 * The last has the site. Each of the others has this flag, and the rule that leads to the next
 * frame. Long paths are too many to stay in the processor's cache, so they are walked each time.
 */
enum { SHORTCUT_GOES_ON = MAX_SITES };

static inline uint64_t callers_first_shortcut(const struct origin *origin)
{
	return callers_hash((uintptr_t)origin->type * 0xc2b2ae3d27d4eb4f + (uintptr_t)origin->inner,
	                    (uintptr_t)origin->caller);
}

/* Like callers_known_site(), but it walks the path, and puts shortcuts for it. */
uint32_t callers_walk_to_site(const struct origin *direct);

/*
 * The fast path for an allocation without a descriptor, which takes no lock. Returns STACK_NO_SITE
 * unless the site, and the role and rule of each frame on the path, are cached.
 */
static inline __attribute__((always_inline)) uint32_t
callers_known_site(const struct origin *origin)
{
	uint64_t hash = callers_first_shortcut(origin);
	uint32_t found = shortcut_get(hash);
	if (found >= SHORTCUT_GOES_ON) {
		struct return_frame frame = unwind_first_frame(origin->frame);
		if (LIKELY(frame.address == (uintptr_t)origin->caller))
			while (unwind_rule_is_usual(found - SHORTCUT_GOES_ON) &&
			       LIKELY(unwind_step_quickly(&frame, found - SHORTCUT_GOES_ON)))
				found = shortcut_get(hash = callers_hash(hash, frame.address));
	}
	return LIKELY(found < SHORTCUT_GOES_ON && !site_is_unsettled())
	               ? found
	               : callers_walk_to_site(origin);
}

/*
 * Sets origin->path, and fills `frames` with the path, which ends in the site's frame. If the
 * recorder has not yet classified a frame, origin->path is 0, and `frames` gets all frames among
 * which the site must lie. With `needs_path`, even a direct call by the user's code gets a path,
 * so that site_cached() never finds its site by the return address alone. Call it with no lock
 * held.
 */
void callers_find(struct origin *origin, bool needs_path, struct stack_capture *frames);
/* Empties the caches of roles. It needs the records lock. */
void callers_forget_all(void);

#endif
