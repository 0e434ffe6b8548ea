/* Decides whether the figures of a model are whole, and says why not. */
#ifndef GCLIFE_AUDIT_H
#define GCLIFE_AUDIT_H

#include "model/model.h"

/* Once, after the last event. */
void audit(struct model *model);

#endif
