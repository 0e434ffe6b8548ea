/*
 * Writes records as a CTF 1.8 trace, without LTTng. A snapshot must work on a machine that has no
 * session daemon, and all its events are of one moment.
 */
#ifndef GCLIFE_CTF_WRITER_H
#define GCLIFE_CTF_WRITER_H

#include "recorder/names/needs.h"

#include <glib.h>

/* `folder` must be empty. `time` is that of all events, on CLOCK_MONOTONIC and in nanoseconds. Each
 * record also goes to `needs`, which may be null. */
struct ctf_writer *ctf_writer_new(const char *folder, uint64_t time, struct needs *needs);
/* The record must be of an event of GCLIFE_EVENTS. A failure is kept for ctf_writer_finish(). */
void ctf_write(struct ctf_writer *writer, const struct record *record);
/* Writes the metadata, which makes the folder a trace, and the seal. It frees the writer. */
bool ctf_writer_finish(struct ctf_writer *writer, GError **error);

#endif
