/*
 * Finds the site of an allocation that has no note, which is the innermost frame of the user's own
 * code. Only the frames of wrappers and of the language's library are walked, so an allocation that
 * the user's code makes directly needs no walk.
 *
 * The frames up to the site are called the path. A hash of the path tells sites apart.
 */
#ifndef GCLIFE_CALLERS_H
#define GCLIFE_CALLERS_H

#include "objects/site.h"

/*
 * The fast path for an allocation without a descriptor, which takes no lock. Returns STACK_NO_SITE
 * unless the site, and the role and rule of each frame on the path, are cached.
 */
uint32_t callers_known_site(const struct origin *origin);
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
