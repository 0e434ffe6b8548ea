/*
 * A session's channels: their buffers, and the events that they take. If records can be dropped or
 * overwritten, the events that name sites and processes get a separate channel, so that they
 * survive.
 */
#ifndef GCLIFE_CHANNELS_H
#define GCLIFE_CHANNELS_H

#include "bound.h"

#include <lttng/lttng.h>

enum {
	CHANNELS_FLUSH_US = 1000 * 1000,
	/* A record is in the files by this time after it was made, on a machine that keeps up. */
	CHANNELS_DELAY_US = CHANNELS_FLUSH_US + 500 * 1000,
};

/* Returns the total size of the buffers, in bytes. */
uint64_t channels_capacity(const struct session_settings *settings);
/* Fails if LTTng could not allocate the buffers, since it would then silently record nothing. */
bool channels_fit(const struct session_settings *settings, GError **error);

/* The next two return 0, or a negated LTTng error code. The filter may be null. */
int channels_enable(const char *session, const struct session_settings *settings,
                    const struct shares *shares, const char *filter);
/* Asks the session's processes for their last records. */
int channels_enable_detach(const char *session);
/* Withdraws that request, so that the processes begin to write again. */
int channels_disable_detach(const char *session);

/* Returns a handle for the session's user-space domain. The session's name may be null. */
struct lttng_handle *channels_handle(const char *session);
/* Whether the session neither drops events nor overwrites them. */
bool channels_keep_all(const struct session_settings *settings);

#endif
