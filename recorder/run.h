/* Runs a program under a recorder. */
#ifndef GCLIFE_RUN_H
#define GCLIFE_RUN_H

#include "child.h"
#include "environment.h"
#include "recorder.h"

/*
 * Runs the command, and serves the ring until the program and all of its descendants have ended.
 * The recorder must have been started. It fails only if the program could not be run.
 */
bool recorder_run(struct recorder *recorder, const struct record_settings *settings,
                  struct program *program, struct outcome *outcome, GError **error);

#endif
