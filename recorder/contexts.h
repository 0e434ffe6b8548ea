/* LTTng's user-space contexts, under the names that its own add-context command uses. */
#ifndef GCLIFE_CONTEXTS_H
#define GCLIFE_CONTEXTS_H

#include <glib.h>
#include <lttng/lttng.h>
#include <stdbool.h>

/*
 * Returns an array of struct lttng_event_context, without duplicates. `names` may be null. A
 * context that this machine lacks is an error, because LTTng would silently record nothing.
 */
GArray *contexts_read(char *const *names, GError **error);
bool contexts_have_counter(const GArray *contexts);

#endif
