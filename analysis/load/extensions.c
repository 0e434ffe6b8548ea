#include "extensions.h"

#include "calls/call_events.h"
#include "heap/snapshots.h"

const struct reader_extension *const all_extensions[] = {&calls_extension, &profile_extension,
                                                         &snapshots_extension, NULL};
