/* Groups sites by their stacks as those are shown: by the labels of the frames that names_stack()
 * keeps. */
#ifndef GCLIFE_STACK_CLASSES_H
#define GCLIFE_STACK_CLASSES_H

#include "symbols/symbols.h"

struct stack_classes *stack_classes_new(struct symbols *symbols);
void stack_classes_free(struct stack_classes *classes);
/* Returns the number of the site's class. The classes are numbered from 0, as they are found. */
unsigned stack_class_of(struct stack_classes *classes, const struct site *site);

#endif
