/* Names Crystal's instances, strings and buffers. */
#ifndef GCLIFE_OUTSIDE_CRYSTAL_OBJECTS_H
#define GCLIFE_OUTSIDE_CRYSTAL_OBJECTS_H

#include "naming.h"

void name_crystal_objects(struct naming *naming);

#endif
