/*
 * The threads that serve the ring. One writes its processes' records to LTTng.
 * The other counts their milliseconds, and shows them that gclife lives.
 */
#ifndef GCLIFE_RING_READER_H
#define GCLIFE_RING_READER_H

#include "ring_file.h"

struct ring_reader;

struct ring_reader *ring_reader_start(struct ring_file *file);
/* Whether a process that has a slot is known to be running. */
bool ring_reader_has_processes(struct ring_reader *reader);
/* Writes the rest, and frees it. `all_are_gone` speaks of the processes. It may be null. */
void ring_reader_stop(struct ring_reader *reader, bool all_are_gone);

#endif
