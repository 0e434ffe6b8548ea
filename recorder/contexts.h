/* LTTng's user-space contexts, under the names that its own add-context command uses. */
#ifndef GCLIFE_CONTEXTS_H
#define GCLIFE_CONTEXTS_H

#include "session_settings.h"

#include <lttng/lttng.h>

/*
 * Returns an array of struct lttng_event_context, without duplicates. `names` may be null. A
 * context that this machine lacks is an error, because LTTng would silently record nothing.
 */
GArray *contexts_read(char *const *names, GError **error);
/* Whether each call gets its own event: with --plain, or since a counter is read once per event. */
bool contexts_need_plain_calls(const struct session_settings *settings);

#endif
