/* `gclife top` for a process without the runtime, which it can see only through snapshots. */
#ifndef GCLIFE_TOP_SNAPSHOTS_H
#define GCLIFE_TOP_SNAPSHOTS_H

#include "recorder/target.h"

/* Returns when the user quits or the process ends. It fails if the first snapshot does. */
bool top_show_snapshots(const struct target *target, GError **error);

#endif
