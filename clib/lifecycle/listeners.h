/* Passes libgc's collections, and the ends of threads, on to the modules that need them. */
#ifndef GCLIFE_LISTENERS_H
#define GCLIFE_LISTENERS_H

/* Call it once, before anything is tracked. */
void listeners_register(void);

#endif
