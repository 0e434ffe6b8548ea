/* Encodes the summary of one process; see format/summary_wire.h. */
#ifndef GCLIFE_SUMMARY_FILE_H
#define GCLIFE_SUMMARY_FILE_H

#include "counted.h"

/*
 * Returns the file's bytes. To stay within `room` of them, it counts the least important sites of
 * each line as one, or else those of each type. `most_sites` carries what it has learnt about that
 * from one call to the next, and begins as 0.
 */
GBytes *summary_file_new(const struct counted_copy *copy, struct record_log *names, uint64_t room,
                         uint64_t *most_sites);

#endif
