/*
 * Recovers the lines of the .v files for C that V wrote without them.
 *
 * V writes #line only with -g, which also compiles the code under `$if debug` and can choose
 * another build of the collector. So the program is built as the user asked, and V is run a second
 * time, with -g, only to print its C. The statements of the two texts are then matched in each
 * function.
 */
#ifndef GCLIFE_V_LINES_H
#define GCLIFE_V_LINES_H

#include "host.h"

/* Leaves the command for that second run in the environment of the first. */
void v_lines_prepare(struct launch *launch);
/*
 * Moves the tokens of a unit's functions to their .v files and lines. A statement that the second
 * run does not have gets the line of its function. If that run fails, the unit stays as it is.
 */
void v_lines_restore(struct unit *unit);

#endif
