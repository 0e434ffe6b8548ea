/* babeltrace2 refuses a whole trace if one of its streams is cut short. This saves the rest. */
#ifndef GCLIFE_SALVAGE_H
#define GCLIFE_SALVAGE_H

#include <glib.h>

/*
 * A scratch folder with links to the trace's sound files, and the readable start of the others, of
 * which `damaged` gets the first one's name. Null if not even the metadata can be read.
 */
char *salvage(const char *trace, char **damaged);

#endif
