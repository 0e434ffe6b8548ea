/* Opens the socket for --listen. */
#ifndef GCLIFE_SERVE_ADDRESS_H
#define GCLIFE_SERVE_ADDRESS_H

#include <glib.h>

/*
 * Returns a socket that listens at `[HOST:]PORT`, or -1. Without a host it is on loopback, and with
 * the port 0 the kernel chooses one. No program that gclife starts inherits the socket.
 */
int address_listen(const char *text, GError **error);
/* Returns a new string such as `127.0.0.1:9100`. */
char *address_of(int socket);

#endif
