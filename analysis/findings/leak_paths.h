/* Reads from a snapshot what holds each growing type: the root, the fields and the other growers.
 */
#ifndef GCLIFE_LEAK_PATHS_H
#define GCLIFE_LEAK_PATHS_H

#include "growers.h"

/* A type with fewer objects on a path is the structure that holds the leak, and no part of it. */
enum { MANY_OBJECTS = 16 };

/* Sets `holder`, `is_shared`, `keeper`, `parent` and `leak` in the growers that a snapshot has. */
void leak_paths_follow(struct finder *finder, const struct course *course,
                       const GPtrArray *growers);

#endif
