/* The recorder's own copy of LTTng-UST, which writes the ring's records and the recording's end. */
#ifndef GCLIFE_OWN_LTTNG_H
#define GCLIFE_OWN_LTTNG_H

#include "format/lttng_module.h"
#include "ring_file.h"

/* Sets the variables that LTTng reads. Call it before any other thread may read the environment. */
void own_lttng_prepare(void);
/*
 * Returns the module, or null after a warning. The module is loaded only at the first call, because
 * LTTng then allocates its buffers.
 */
struct lttng_module *own_lttng(void);

/*
 * Writes the event that shows the recording to be complete, with the counts from the meter. `flags`
 * are those of enum wire_recording_end. `file` may be null.
 */
void own_lttng_write_end(uint64_t token, const struct ring_file *file, uint32_t flags);

#endif
