/* One recording's LTTng session, which takes the events of its own processes only. */
#ifndef GCLIFE_SESSION_H
#define GCLIFE_SESSION_H

#include "record_settings.h"

struct session {
	char *name;     /* null unless it exists */
	uint64_t token; /* the processes that carry this are ours */
};

bool session_start(struct session *session, const char *folder,
                   const struct record_settings *settings, GError **error);
/* Returns when the trace is whole on disk. */
bool session_finish(struct session *session, GError **error);

#endif
