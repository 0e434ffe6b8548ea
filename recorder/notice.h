/*
 * The recorder's messages for the user that are not errors: warnings, and what it is waiting for.
 * The library prints nothing itself, but passes each message to a handler.
 */
#ifndef GCLIFE_NOTICE_H
#define GCLIFE_NOTICE_H

#include <glib.h>

/* Set the handler before a recording starts. Any of the recorder's threads may call it. */
void notice_set_handler(void (*handler)(const char *message));
/* Formats a message and passes it to the handler, if there is one. */
G_GNUC_PRINTF(1, 2) void notice(const char *format, ...);

#endif
