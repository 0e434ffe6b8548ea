/*
 * The debuginfod servers that DEBUGINFOD_URLS names. libdw asks them for debug files by itself, if
 * libdebuginfod is installed. This module shows the progress of that, and asks for programs too.
 */
#ifndef GCLIFE_DEBUG_SERVERS_H
#define GCLIFE_DEBUG_SERVERS_H

#include "model/model.h"

#include <elfutils/libdwfl.h>

/*
 * This is called repeatedly while a server is asked for the symbols of `path`, and then once with a
 * null path. `size` is 0 until it is known.
 */
typedef void download_progress(const char *path, uint64_t received, uint64_t size);

void debug_servers_set_progress(download_progress *progress);
/* Keeps this process from asking any server, by taking DEBUGINFOD_URLS out of its environment. */
void debug_servers_avoid(void);

/* Call this for each new session, and the other two around any call that may download. */
void debug_servers_prepare(Dwfl *session);
void debug_servers_begin(const struct module *module);
void debug_servers_end(void);
/* Returns a descriptor of the module's file, or else of its debug file, or else -1. */
int debug_servers_fetch(Dwfl *session, const struct module *module);

#endif
