/*
 * Finds the site of an allocation that has no note: the innermost frame of the user's own code.
 * Only the frames of wrappers and of the language's library are walked, so a direct call walks
 * none.
 */
#ifndef GCLIFE_CALLERS_H
#define GCLIFE_CALLERS_H

#include "objects/site.h"

/* As site_cached(), if the caller is no code of the user's, and all is known of the frames between.
 */
const struct site *callers_cached_site(const struct origin *direct);
/*
 * Sets origin->path, and gives its frames, which end in the site's. If the recorder has yet to say
 * which that is, there is no path, and it gives those among which it must be. Hold no lock.
 */
void callers_find(struct origin *origin, struct stack_capture *frames);
/* Needs the records lock. */
void callers_forget_all(void);

#endif
