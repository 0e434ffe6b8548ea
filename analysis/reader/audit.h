/* Decides whether the figures of a model are whole, and says why not. */
#ifndef GCLIFE_AUDIT_H
#define GCLIFE_AUDIT_H

#include "events.h"

/* Call this once, after the last event. The list of extensions ends with null. */
void audit(struct model *model, const struct reader_extension *const *extensions);

#endif
