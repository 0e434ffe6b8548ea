/* usage: in_flight SCENE. Takes a snapshot while frames point into a server that no global holds.
 */
#include "stale_words.h"

#include <gc.h>
#include <gclife-heap.h>
#include <string.h>

#define OWN_FRAME __attribute__((noinline))

enum { COUNT = 1000 };

struct session {
	struct session *next;
	struct server *server;
};

struct job {
	struct server *server;
};

struct server {
	struct session *sessions;
	struct job **jobs;
};

static OWN_FRAME struct server *new_server(void)
{
	struct server *server = GC_NEW(struct server);
	server->jobs = GC_MALLOC(COUNT * sizeof(struct job *));
	for (int i = 0; i < COUNT; i++) {
		struct session *session = GC_NEW(struct session);
		*session = (struct session){server->sessions, server};
		server->sessions = session;
		server->jobs[i] = GC_NEW(struct job);
		server->jobs[i]->server = server;
	}
	return server;
}

/* Hidden from the collector, so that each frame has only the words that the scene gives it. */
static GC_hidden_pointer in_outer, in_inner[2];

static OWN_FRAME void choose(const char *scene)
{
	struct server *server = new_server();
	const struct {
		const char *name;
		void *outer, *inner[2];
	} scenes[] = {
	        {"element", NULL, {server->jobs[COUNT / 2], NULL}},
	        {"head", server, {server->sessions, server}},
	        {"same_frame", NULL, {server->sessions, server}},
	        {"array", server->jobs, {server, NULL}},
	};
	for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++) {
		if (strcmp(scene, scenes[i].name) != 0)
			continue;
		in_outer = GC_HIDE_POINTER(scenes[i].outer);
		in_inner[0] = GC_HIDE_POINTER(scenes[i].inner[0]);
		in_inner[1] = GC_HIDE_POINTER(scenes[i].inner[1]);
	}
}

static OWN_FRAME void inner(void)
{
	void *volatile words[] = {GC_REVEAL_POINTER(in_inner[0]), GC_REVEAL_POINTER(in_inner[1])};
	GC_enable();
	gclife_snapshot();
	GC_reachable_here(words);
}

static OWN_FRAME void outer(void)
{
	void *volatile word = GC_REVEAL_POINTER(in_outer);
	inner();
	GC_reachable_here(word);
}

int main(int count, char **arguments)
{
	GC_INIT();
	GC_disable();
	choose(arguments[count - 1]);
	clear_stale_words();
	outer();
}
