/* Reads some events of a trace as the records that they were made from, and builds no model. */
#ifndef GCLIFE_RECORDS_H
#define GCLIFE_RECORDS_H

#include "format/record.h"

/* `time` is in nanoseconds since 1970. The record lasts only during the call. */
typedef void record_taker(void *data, uint64_t process, uint64_t time, const struct record *record);

/* Hands on the wanted events of the traces in a folder, as far as those can be read. */
void records_read(const char *folder, bool (*is_wanted)(enum record_kind kind), record_taker *take,
                  void *data);

#endif
