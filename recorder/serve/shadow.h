/*
 * A second session beside that of `gclife attach`, which stays in memory and is read as it grows.
 *
 * A process writes its start and the names of its sites only once, so both sessions must begin at
 * the same moment. The runtime writes nothing while any session asks it to detach. The shadow
 * starts first with that request, and withdraws it when the other session has started too.
 */
#ifndef GCLIFE_SERVE_SHADOW_H
#define GCLIFE_SERVE_SHADOW_H

#include "recorder/dump_reader.h"
#include "recorder/session.h"

/* Begin with all fields zero. */
struct shadow {
	struct session_settings settings;
	struct session session;
	struct dump_reader reader; /* set once the shadow has started */
	int hold_result;
};

/* Call this before the recording's session starts. Even if it fails, call shadow_stop(). */
bool shadow_start(struct shadow *shadow, const struct target *target, bool is_plain,
                  struct model *model, GError **error);
/* Call this once the recording's session has started. */
bool shadow_release(struct shadow *shadow, GError **error);
void shadow_stop(struct shadow *shadow);

#endif
