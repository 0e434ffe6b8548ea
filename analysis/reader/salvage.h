/*
 * babeltrace2 refuses a whole trace if one of its streams is cut short. This code saves what can
 * still be read.
 */
#ifndef GCLIFE_SALVAGE_H
#define GCLIFE_SALVAGE_H

#include <glib.h>

/*
 * Returns a scratch folder with links to the trace's undamaged files, and copies of the readable
 * start of the others. It sets `damaged` to the name of the first damaged file. It returns null if
 * not even the metadata can be read.
 */
char *salvage(const char *trace, char **damaged);

#endif
