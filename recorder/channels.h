/*
 * A session's buffers and events. Where records may be dropped or overwritten, the few events that
 * give them their names go to a channel of their own, and so outlast them.
 */
#ifndef GCLIFE_CHANNELS_H
#define GCLIFE_CHANNELS_H

#include "session_settings.h"

#include <lttng/lttng.h>

/* The bytes of all the buffers. */
uint64_t channels_capacity(const struct session_settings *settings);
/* Whether LTTng can make the buffers. It would otherwise record nothing, and not say so. */
bool channels_fit(const struct session_settings *settings, GError **error);

/* These give 0, or one of LTTng's error codes, negated. The filter may be null. */
int channels_enable(const char *session, const struct session_settings *settings,
                    const char *filter);
/* Asks the session's processes for their last records. */
int channels_enable_detach(const char *session);

/* A handle for the session's user-space domain. The name may be null. */
struct lttng_handle *channels_handle(const char *session);

#endif
