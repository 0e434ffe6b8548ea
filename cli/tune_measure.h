/*
 * gclife tune --measure. It runs the program once with libgc's log, records it once to rank the
 * settings, and tries each chosen setting once with the log. Only then come the timed runs, in
 * rounds, so that a change in the machine's load affects all the settings alike.
 */
#ifndef GCLIFE_TUNE_MEASURE_H
#define GCLIFE_TUNE_MEASURE_H

#include "tune/tune.h"

/* Prints the result, and returns the exit status. */
int tune_measure(char **command, struct tune_question question, unsigned rounds, bool is_json);

#endif
