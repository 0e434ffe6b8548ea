/* Names the objects of C, C++ and Nim by the declared types of the pointers that lead to them. */
#ifndef GCLIFE_OUTSIDE_BY_POINTER_H
#define GCLIFE_OUTSIDE_BY_POINTER_H

#include "naming.h"

void name_by_pointer(struct naming *naming);

#endif
