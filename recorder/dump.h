/* Writes what a flight recorder holds as a trace: its events, its summaries and its snapshots. */
#ifndef GCLIFE_DUMP_H
#define GCLIFE_DUMP_H

#include "destination.h"

/*
 * Dumps the session of another gclife, which goes on recording. Each running process that was
 * started with --heap first gives a snapshot.
 */
bool dump_running(const char *session, const struct destination *destination, GError **error);
/* Dumps the session of this gclife, whose keeper has stopped. */
bool dump_own(const char *session, const char *work_folder, const struct destination *destination,
              GError **error);

#endif
