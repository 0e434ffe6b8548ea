/*
 * Feeds the server of `gclife attach --listen`. The new objects come from a shadow session, and the
 * older ones from snapshots, as they do for `gclife top`.
 */
#ifndef GCLIFE_ATTACHED_SERVER_H
#define GCLIFE_ATTACHED_SERVER_H

#include "recorder/memory/follower.h"
#include "recorder/serve/server.h"

enum { ATTACHED_SERVER_PERIOD_MS = 500 };

/* Takes the port, or returns null. */
struct attached_server *attached_server_new(const char *address, const struct target *target,
                                            bool takes_snapshots, GError **error);

/* Call these in their order. All of them accept null, and then do nothing. */

/* Call this just before the recording's session starts. The next function reports a failure. */
void attached_server_prepare(struct attached_server *server, bool is_plain);
/* Lets the process begin to write, and begins to answer. */
bool attached_server_start(struct attached_server *server, struct memory_follower *memory,
                           GError **error);
/* Reads what is new. Call it once in each period. */
void attached_server_step(struct attached_server *server);
/* Closes the port, and ends a snapshot that is under way. */
void attached_server_stop(struct attached_server *server);
/* Destroys the shadow session, so call it before the recorder stops. */
void attached_server_free(struct attached_server *server);

#endif
