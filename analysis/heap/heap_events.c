#include "events.h"

const struct event_type heap_event_types[] = {{0}};
