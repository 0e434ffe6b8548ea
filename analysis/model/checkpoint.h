/*
 * A checkpoint is all of the model that the replay of births and deaths writes, as it stands after
 * the trace's last event. It has only numbers, and none of the trace's texts.
 */
#ifndef GCLIFE_CHECKPOINT_H
#define GCLIFE_CHECKPOINT_H

#include "model.h"
#include "tape.h"

/*
 * Records a checkpoint, or plays one over what the model has. The model must then have the same
 * processes, sites, threads, tags and collections as the recorded one. If the tape is spoiled
 * after playing, the model is fit only to be freed.
 */
void checkpoint_transfer(struct model *model, struct tape *tape);

#endif
