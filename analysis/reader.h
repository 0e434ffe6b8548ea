/* Reads traces, through libbabeltrace2, into a model. */
#ifndef GCLIFE_READER_H
#define GCLIFE_READER_H

#include "model.h"

/* Called now and then with how much of the trace's time has been read, from 0 to 1. */
typedef void reader_progress(double done);

/*
 * Null if there is nothing to show. A trace that fails part way gives what was read, with that as
 * one of its problems. `interests` and `progress` may be null.
 */
struct model *reader_read(char *const *folders, const struct interests *interests,
                          reader_progress *progress, GError **error);

#endif
