/*
 * Snapshots that are taken from outside a process while it is recorded, and that become a part of
 * that recording's trace.
 */
#ifndef GCLIFE_JOINED_SNAPSHOTS_H
#define GCLIFE_JOINED_SNAPSHOTS_H

#include "control_client.h"
#include "target.h"

/*
 * Serves `gclife ctl PID snapshot`, and returns when the snapshot can be read. It is taken from
 * outside if the runtime cannot take it at once, or does not know all of the objects.
 */
bool joined_snapshot_request(const struct target *target, const struct control_request *request,
                             struct control_answer *answer, GError **error);
/*
 * Has a process of a flight recorder give a snapshot. If the runtime takes it, the recorder keeps
 * it. Otherwise it is taken from outside, and goes to the dump's folder.
 */
bool joined_snapshot_for_dump(const struct target *target, const char *folder, GError **error);

#endif
