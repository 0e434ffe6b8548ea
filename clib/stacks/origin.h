/* Where an allocation comes from: the note that instrumented code has left, and the site for it. */
#ifndef GCLIFE_ORIGIN_H
#define GCLIFE_ORIGIN_H

#include "callers.h"
#include "last_stack.h"
#include "lines.h"

static inline struct origin origin_noted(const void *caller, const void *frame)
{
	return (struct origin){gclife_note.gclife_site,
	                       gclife_note.gclife_type,
	                       gclife_note.gclife_inner,
	                       caller,
	                       frame,
	                       0,
	                       false};
}

static inline void origin_forget(void)
{
	gclife_note.gclife_site = gclife_note.gclife_inner = NULL;
	gclife_note.gclife_type = NULL;
}

static inline struct origin origin_take(const void *caller, const void *frame)
{
	const struct origin origin = origin_noted(caller, frame);
	origin_forget();
	return origin;
}

/* Which look-up finds the site. */
enum search { SEARCH_ALL, SEARCH_STACKS };

static inline __attribute__((always_inline)) uint32_t origin_known_site(const struct origin *origin,
                                                                        enum search search)
{
	if (PEEK(lines_reader) && !origin->descriptor && !origin->type && !origin->inner) {
		const uint32_t site = lines_known_site(origin->caller, origin->frame);
		if (site != LINES_NONE)
			return site;
	}
	if (search == SEARCH_STACKS)
		return last_stack_site(origin);
	if (!origin->descriptor)
		return callers_known_site(origin);
	const struct site *site = site_cached(origin);
	return site ? site->number : STACK_NO_SITE;
}

#endif
