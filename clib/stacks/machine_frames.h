/* Steps over the machine's frames for a language that finds its own frames among them. */
#ifndef GCLIFE_MACHINE_FRAMES_H
#define GCLIFE_MACHINE_FRAMES_H

#include "inspect/languages/frames.h"

/* The `step` of a struct frame_walk. A walk begins with 0 in `machine.address`. */
uintptr_t machine_frames_step(struct frame_walk *walk, const struct frame_filter *filter);

#endif
