/* Reads traces on behalf of a subcommand. */
#ifndef GCLIFE_READ_TRACES_H
#define GCLIFE_READ_TRACES_H

#include "model/model.h"

/*
 * Works as reader_read() does. It also shows a progress bar on a terminal, and exits with a message
 * if a damaged trace crashes babeltrace2.
 */
struct model *read_traces(char *const *folders, const struct interests *interests, GError **error);

#endif
