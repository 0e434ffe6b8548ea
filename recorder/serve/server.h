/* Serves metrics and heap profiles of a recording while it runs, for --listen. */
#ifndef GCLIFE_SERVE_SERVER_H
#define GCLIFE_SERVE_SERVER_H

#include "recorder/recorder.h"
#include "scene.h"

/* Where the figures come from. The server's thread calls these. */
struct scene_source {
	/* Fills in a scene that is all zeros. scene_complete() adds the rest. */
	void (*open)(void *data, struct scene *scene);
	/* Says that the scene is no longer in use. It may be null. */
	void (*close)(void *data);
	void *data;
};

/* Takes the port, so that a recording can be refused before it starts. Returns null on failure. */
struct server *server_new(const char *address, GError **error);
/* Returns text such as `127.0.0.1:9464`, which lasts as long as the server. */
const char *server_address(const struct server *server);
/* Begins to answer. Signals must be held, because the server's thread must not take any. */
bool server_start(struct server *server, struct scene_source source, GError **error);
/* The same with the counts of a recorder that has a ring. Free the server before that stops. */
bool server_start_on_ring(struct server *server, const struct recorder *recorder, GError **error);
/* Stops answering and closes the port. Accepts null. */
void server_free(struct server *server);

#endif
