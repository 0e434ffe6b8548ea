/*
 * Ends the recording when the program itself exits or calls exec. If a fatal signal has already
 * arrived, these functions end the process by that signal instead.
 */
#ifndef GCLIFE_EXIT_H
#define GCLIFE_EXIT_H

#include "ending.h"

/* Runs at exit(), after the destructors. */
void exit_normally(void);
/* Runs at _exit() and quick_exit(). */
void exit_at_once(void);
/* See ending_by_exec() for the arguments and the result. */
struct exec exit_by_exec(bool (*is_promising)(const char *file), const char *file);

#endif
