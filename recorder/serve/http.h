/*
 * Serves a few pages over HTTP, with libmicrohttpd. One thread polls all the connections and never
 * waits for a client, and no other thread waits for a client through it.
 *
 * The server is a module that only --listen loads. libmicrohttpd brings GnuTLS with it, and linking
 * the two would double the work of every start of gclife, which a build pays for each file.
 */
#ifndef GCLIFE_SERVE_HTTP_H
#define GCLIFE_SERVE_HTTP_H

#include <glib.h>

/* A list of these ends with one that has no path. */
struct page {
	const char *path, *content_type;
	/* Runs on the server's thread. */
	void (*write)(void *data, GString *out);
};

struct http_module {
	/*
	 * Takes a listening socket. Returns null on failure. The thread gets the caller's signal
	 * mask.
	 */
	struct http *(*start)(int socket, const struct page *pages, void *data, GError **error);
	/* Closes the socket and the connections, and ends the thread. */
	void (*stop)(struct http *http);
};

/* The file is relative to the folder of libgclife. It exports one struct http_module. */
#define HTTP_MODULE_FILE "gclife/http.so"
#define HTTP_MODULE_SYMBOL "gclife_http_module"

#endif
