/*
 * The threads that serve the ring. One copies the processes' records to LTTng. Another advances the
 * tick count and the heartbeat, by which the processes know that time has passed and that the
 * recorder is alive. A third answers their questions; see answers.h. A fourth samples their memory;
 * see memory/sampler.h.
 */
#ifndef GCLIFE_RING_READER_H
#define GCLIFE_RING_READER_H

#include "ring_file.h"

struct live;
struct ring_reader;

/* `live` may be null. `keeps_all` says that the session neither drops nor overwrites events. */
struct ring_reader *ring_reader_start(struct ring_file *file, struct live *live, bool keeps_all);
/* Whether a process that has a slot is known to be running. */
bool ring_reader_has_processes(struct ring_reader *reader);
/*
 * Writes the remaining records and frees the reader, which may be null. `all_are_gone` says that
 * every traced process has ended.
 */
void ring_reader_stop(struct ring_reader *reader, bool all_are_gone);

#endif
