/* Tells the user which programs `gclife record` could not trace, and why. */
#ifndef GCLIFE_UNTRACED_H
#define GCLIFE_UNTRACED_H

#include "recorder/environment.h"
#include "recorder/recorder.h"

/* After a recording that has a trace, names the programs whose objects the trace lacks. */
void untraced_warn(const struct recorder *recorder);
/*
 * Explains why a recording has no trace. `program` describes the command, and `wait_status` says
 * how it ended.
 */
void untraced_explain(const struct recorder *recorder, const struct record_settings *settings,
                      const struct program *program, int wait_status);

#endif
