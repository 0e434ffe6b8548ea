/* Names objects with the readers of common/inspect/languages/, and collects their labels. */
#ifndef GCLIFE_OUTSIDE_BY_TAG_H
#define GCLIFE_OUTSIDE_BY_TAG_H

#include "naming.h"

void name_by_tag(struct naming *naming);
/*
 * Returns a new string with the class whose vtable a word points to, or null. The word must lie in
 * one of the modules.
 */
char *class_of_vtable(struct naming *naming, uintptr_t word);

#endif
