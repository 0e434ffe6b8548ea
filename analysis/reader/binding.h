/*
 * A binding says which member of a babeltrace2 event holds each field of a struct event_type. It is
 * worked out once for each class of events, and then used to read their values.
 */
#ifndef GCLIFE_BINDING_H
#define GCLIFE_BINDING_H

#include "events.h"

#include <babeltrace2/babeltrace.h>

struct binding;

/*
 * Binds the class of the event `source`. It returns null if the events cannot be read, and if the
 * reason is a missing field, it adds a problem to the model.
 */
struct binding *binding_new(struct model *model, const struct event_type *type,
                            const bt_event *source);
void binding_free(struct binding *binding);
/*
 * Fills in the event's machine, contexts and values. The items of an array are stored in `words`.
 * Returns the field at_ns, or 0 if the event has none.
 */
uint64_t binding_read(const struct binding *binding, const bt_event *source, GArray *words,
                      struct event *event);

/* Returns an empty table by event class. It owns one reference to each of its keys. */
GHashTable *binding_table_new(GDestroyNotify free_value);

#endif
