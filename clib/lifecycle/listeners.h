/* Passes two sorts of event on to the modules that want them: libgc's collections, and threads that
 * end. */
#ifndef GCLIFE_LISTENERS_H
#define GCLIFE_LISTENERS_H

/* Call it once, before anything is tracked. */
void listeners_register(void);

#endif
