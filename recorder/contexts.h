/* LTTng's user-space contexts, under the names that its own add-context command uses. */
#ifndef GCLIFE_CONTEXTS_H
#define GCLIFE_CONTEXTS_H

#include <glib.h>
#include <lttng/lttng.h>
#include <stdbool.h>

/*
 * An array of struct lttng_event_context, each once. `names` may be null. LTTng silently records
 * nothing of a process that lacks a context, so one that this machine lacks is an error here.
 */
GArray *contexts_read(char *const *names, GError **error);
bool contexts_have_counter(const GArray *contexts);

#endif
