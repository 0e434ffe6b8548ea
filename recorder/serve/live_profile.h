/* Writes a heap profile of the running processes, for pprof. */
#ifndef GCLIFE_SERVE_LIVE_PROFILE_H
#define GCLIFE_SERVE_LIVE_PROFILE_H

#include "scene.h"

/* `shows_live_first` chooses the default sample type: inuse_space, or else alloc_space. */
void live_profile_write(const struct scene *scene, bool shows_live_first, GString *out);

#endif
