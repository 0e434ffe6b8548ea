/* Tells the user which programs `gclife record` could not trace, and why. */
#ifndef GCLIFE_UNTRACED_H
#define GCLIFE_UNTRACED_H

#include "recorder/environment.h"
#include "recorder/recorder.h"

/* For a recording that has a trace: names the programs whose objects that trace lacks. */
void untraced_warn(const struct recorder *recorder);
/* For a recording without one. `program` describes the command, and `wait_status` its end. */
void untraced_explain(const struct recorder *recorder, const struct record_settings *settings,
                      const struct program *program, int wait_status);

#endif
