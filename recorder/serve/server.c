#include "server.h"

#include "address.h"
#include "failure.h"
#include "http.h"
#include "install_paths.h"
#include "live_profile.h"
#include "metrics.h"

#include <dlfcn.h>
#include <unistd.h>

#define PROFILE_CONTENT_TYPE "application/octet-stream"

struct server {
	int socket; /* -1 once `http` has it */
	char *address;
	const struct http_module *module;
	struct http *http;
	struct scene_source source;
	struct totals totals;
	/* These two are null unless the counts come from a ring. */
	const struct ring_file *ring;
	struct live_view *view;
};

enum subject { METRICS, LIVE_OBJECTS, ALLOCATIONS };

/* A process that has ended is in only one scene, so every page must update the totals. */
static void write_page(struct server *server, enum subject subject, GString *out)
{
	struct scene scene = {0};
	server->source.open(server->source.data, &scene);
	scene_complete(&scene);
	totals_update(&server->totals, &scene);
	if (subject == METRICS)
		metrics_write(&scene, &server->totals, out);
	else
		live_profile_write(&scene, subject == LIVE_OBJECTS, out);
	if (server->source.close)
		server->source.close(server->source.data);
}

static void write_metrics(void *server, GString *out)
{
	write_page(server, METRICS, out);
}

static void write_live_objects(void *server, GString *out)
{
	write_page(server, LIVE_OBJECTS, out);
}

static void write_allocations(void *server, GString *out)
{
	write_page(server, ALLOCATIONS, out);
}

/* Go serves its heap profile under both of these paths, and some collectors expect the second. */
static const struct page pages[] = {
        {"/metrics", METRICS_CONTENT_TYPE, write_metrics},
        {"/debug/pprof/heap", PROFILE_CONTENT_TYPE, write_live_objects},
        {"/debug/pprof/allocs", PROFILE_CONTENT_TYPE, write_allocations},
        {0},
};

static const struct http_module *load_module(GError **error)
{
	g_autofree char *path = install_path(INSTALL_LIBRARIES, HTTP_MODULE_FILE);
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	const struct http_module *module = library ? dlsym(library, HTTP_MODULE_SYMBOL) : NULL;
	if (!module)
		fail(error, "--listen: the HTTP server cannot be loaded: %s", dlerror());
	return module;
}

struct server *server_new(const char *address, GError **error)
{
	const struct http_module *module = load_module(error);
	const int socket = module ? address_listen(address, error) : -1;
	if (socket < 0)
		return NULL;
	struct server *server = g_new(struct server, 1);
	*server =
	        (struct server){.socket = socket, .address = address_of(socket), .module = module};
	totals_start(&server->totals);
	return server;
}

const char *server_address(const struct server *server)
{
	return server->address;
}

bool server_start(struct server *server, struct scene_source source, GError **error)
{
	server->source = source;
	server->http = server->module->start(server->socket, pages, server, error);
	server->socket = -1;
	return server->http;
}

static void open_ring(void *data, struct scene *scene)
{
	const struct server *server = data;
	const struct ring_head *head = server->ring->head;
	ring_file_survive_truncation();
	scene->processes = live_view_update(server->view);
	scene->caveats[CAVEAT_MISSED_PROCESS] =
	        ring_file_missed(server->ring) || head->was_bypassed;
	scene->caveats[CAVEAT_DISK_FULL] = head->meter.is_full;
}

bool server_start_on_ring(struct server *server, const struct recorder *recorder, GError **error)
{
	if (!recorder->ring)
		return fail(error, "--listen needs a file in /dev/shm, which cannot be made: %s",
		            g_strerror(recorder->ring_error));
	server->ring = recorder->ring;
	server->view = live_view_new(recorder->live);
	return server_start(server, (struct scene_source){open_ring, NULL, server}, error);
}

void server_free(struct server *server)
{
	if (!server)
		return;
	if (server->http)
		server->module->stop(server->http);
	if (server->socket >= 0)
		close(server->socket);
	totals_clear(&server->totals);
	live_view_free(server->view);
	g_free(server->address);
	g_free(server);
}
