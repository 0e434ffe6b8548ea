/*
 * Serves a few pages over HTTP, with libmicrohttpd. One thread polls all the connections and never
 * waits for a client, and no other thread waits for a client through it.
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

/*
 * Takes a listening socket. Returns null on failure. The thread gets the caller's signal
 * mask.
 */
struct http *http_start(int socket, const struct page *pages, void *data, GError **error);
/* Closes the socket and the connections, and ends the thread. Accepts null. */
void http_stop(struct http *http);

#endif
