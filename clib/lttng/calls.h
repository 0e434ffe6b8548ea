/* The provider's side of calls/call_provider.h. */
#ifndef GCLIFE_LTTNG_CALLS_H
#define GCLIFE_LTTNG_CALLS_H

#include "calls/call_provider.h"

extern HIDDEN const struct call_provider lttng_calls;

#endif
