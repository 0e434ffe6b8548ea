/*
 * A list of records that only grows, and that takes little memory however long it gets. All but
 * its newest records are in an unlinked temporary file. One thread may add while others read.
 */
#ifndef GCLIFE_RECORD_LOG_H
#define GCLIFE_RECORD_LOG_H

#include "format/record.h"

struct record_log;

struct record_log *record_log_new(void);
struct record_log *record_log_ref(struct record_log *log);
void record_log_unref(struct record_log *log);

void record_log_add(struct record_log *log, const struct record *record);

/* The record's texts are never null. They and its bytes last only until the visitor returns. */
typedef void record_visitor(const struct record *record, void *data);

/*
 * Visits the records from the position `from` on, which is 0 or a result of this function. Returns
 * the position after the last of them.
 */
uint64_t record_log_read(struct record_log *log, uint64_t from, record_visitor *visit, void *data);

#endif
