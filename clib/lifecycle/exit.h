/* The ways out that the program takes itself. A fatal signal that came first overrules them. */
#ifndef GCLIFE_EXIT_H
#define GCLIFE_EXIT_H

#include "ending.h"

/* After the destructors. */
void exit_normally(void);
/* For _exit and quick_exit. */
void exit_at_once(void);
/* As ending_by_exec(). */
struct exec exit_by_exec(bool (*is_promising)(const char *file), const char *file);

#endif
