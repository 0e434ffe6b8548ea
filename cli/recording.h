/* What record, attach, top and dump share: a recorder with the user's messages around it. */
#ifndef GCLIFE_RECORDING_H
#define GCLIFE_RECORDING_H

#include "recorder/recorder.h"

/* Opens the process whose id the user typed. */
bool open_target(struct target *target, const char *text, GError **error);

/* Holds back signals and starts the recorder. Even if this fails, call recording_finish(). */
bool recording_start(struct recorder *recorder, GError **error);
/*
 * Returns false if nothing was recorded. If LTTng hangs and the watchdog gives up on it, gclife
 * exits with `status`.
 */
bool recording_finish(struct recorder *recorder, int status);

/* Says where the server of --listen answers. */
struct server;
void recording_announce(const struct server *server);

/* These print on standard error what the trace holds. */
void recording_summarise(const struct recorder *recorder);
void summarise_trace(const struct destination *destination);

/* The handler for notice_set_handler(). */
void say_notice(const char *message);

#endif
