/* LTTng-UST within gclife, which writes the records of the ring and the end of the recording. */
#ifndef GCLIFE_OWN_LTTNG_H
#define GCLIFE_OWN_LTTNG_H

#include "format/lttng_module.h"
#include "ring_file.h"

/* Sets the variables that LTTng reads. Call it before any other thread may read the environment. */
void own_lttng_prepare(void);
/* Loads it at the first call, since it then makes its buffers. Null, with a warning, if that fails.
 */
struct lttng_module *own_lttng(void);

/*
 * Writes the proof that nothing more will come, with the processes' counts and `flags`, which are
 * of enum wire_recording_end. `file` may be null.
 */
void own_lttng_write_end(uint64_t token, const struct ring_file *file, uint32_t flags);

#endif
