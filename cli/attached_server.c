#include "attached_server.h"

#include "format/wire.h"
#include "glimpser.h"
#include "recorder/serve/followed.h"
#include "recorder/serve/shadow.h"
#include "recording.h"

/* A snapshot stops the process, so a new one is taken only this seldom, and only after a request.
 */
enum { SNAPSHOT_INTERVAL_US = 60 * G_USEC_PER_SEC };

struct attached_server {
	struct server *server;
	const struct target *target;
	struct memory_follower *memory;
	struct shadow shadow;
	GError *failure;          /* of the shadow */
	struct glimpser glimpser; /* its pid is 0 if no snapshots are wanted */

	GMutex lock; /* for the rest, which the server's thread uses too */
	struct model *model;
	struct followed *followed;
	GVariant *glimpse; /* of the older objects, or null */
	GArray *older;     /* the types in that glimpse */
	unsigned process_of_glimpse;
	bool was_asked, is_stale;
};

struct attached_server *attached_server_new(const char *address, const struct target *target,
                                            bool takes_snapshots, GError **error)
{
	struct server *server = server_new(address, error);
	if (!server)
		return NULL;
	struct attached_server *own = g_new(struct attached_server, 1);
	*own = (struct attached_server){.server = server,
	                                .target = target,
	                                .glimpser.pid = takes_snapshots ? target->pid : 0,
	                                .model = model_new()};
	own->followed = followed_new(own->model);
	g_mutex_init(&own->lock);
	return own;
}

void attached_server_prepare(struct attached_server *server, bool is_plain)
{
	if (server)
		shadow_start(&server->shadow, server->target, is_plain, server->model,
		             &server->failure);
}

/* A process that has written nothing yet is idle, and has only older objects. */
static const struct process *latest_process(const struct attached_server *server)
{
	const GPtrArray *processes = server->model->processes;
	return processes->len ? processes->pdata[processes->len - 1] : NULL;
}

static bool has_older_objects(const struct attached_server *server)
{
	const struct process *process = latest_process(server);
	return !process || process->start_flags & WIRE_START_LATE;
}

static void open_scene(void *data, struct scene *scene)
{
	struct attached_server *server = data;
	struct memory_sample sample;
	if (memory_follower_latest(server->memory, &sample))
		scene_add_memory(scene, &sample);
	g_mutex_lock(&server->lock);
	server->was_asked = true;
	scene->processes = followed_update(server->followed);
	scene->older = server->older;
	scene->caveats[CAVEAT_LOST_RECORDS] = server->is_stale;
	scene->caveats[CAVEAT_OLDER_SNAPSHOT] = server->older && server->older->len;
	scene->caveats[CAVEAT_NO_OLDER_OBJECTS] =
	        server->glimpse ? glimpse_has_problems(server->glimpse) : has_older_objects(server);
}

static void close_scene(void *server)
{
	g_mutex_unlock(&((struct attached_server *)server)->lock);
}

bool attached_server_start(struct attached_server *server, struct memory_follower *memory,
                           GError **error)
{
	if (!server)
		return true;
	if (server->failure) {
		g_propagate_error(error, g_steal_pointer(&server->failure));
		return false;
	}
	server->memory = memory;
	if (!server_start(server->server, (struct scene_source){open_scene, close_scene, server},
	                  error) ||
	    !shadow_release(&server->shadow, error))
		return false;
	recording_announce(server->server);
	return true;
}

static void forget_older(struct attached_server *server)
{
	g_clear_pointer(&server->older, g_array_unref);
	g_clear_pointer(&server->glimpse, g_variant_unref);
}

/* In a process that is sampled, a snapshot cannot tell the older objects from the new ones. */
static bool wants_snapshot(const struct attached_server *server)
{
	const struct process *process = latest_process(server);
	if (!server->glimpser.pid || !has_older_objects(server) || (process && process->sample))
		return false;
	if (!server->glimpser.helper_began)
		return true;
	return server->was_asked && (!server->older || server->older->len) &&
	       g_get_monotonic_time() > server->glimpser.helper_began + SNAPSHOT_INTERVAL_US;
}

static void look_at_older(struct attached_server *server)
{
	struct glimpser *glimpser = &server->glimpser;
	const struct process *process = latest_process(server);
	const unsigned processes = MAX(server->model->processes->len, 1);
	/* After an exec, or a break in the recording, other objects are the older ones. */
	if (processes != server->process_of_glimpse)
		forget_older(server);
	if (!glimpser->helper && !wants_snapshot(server))
		return;
	if (!glimpser->helper) {
		server->process_of_glimpse = processes;
		server->was_asked = false;
	}
	if (!glimpser_step(glimpser, process ? MAX(process->first_id, 1) : 1) ||
	    glimpser->failure || processes != server->process_of_glimpse)
		return;
	forget_older(server);
	server->glimpse = g_variant_ref(glimpser->latest);
	server->older = glimpse_types(server->glimpse);
}

/* If a round fails, the next one reads its records too, as long as the buffer still has them. */
void attached_server_step(struct attached_server *server)
{
	if (!server)
		return;
	g_autoptr(GError) error = NULL;
	g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&server->lock);
	server->is_stale =
	        !dump_reader_catch_up(&server->shadow.reader, server->shadow.session.name, &error);
	followed_absorb(server->followed);
	look_at_older(server);
}

void attached_server_stop(struct attached_server *server)
{
	if (!server)
		return;
	g_clear_pointer(&server->server, server_free);
	glimpser_clear(&server->glimpser);
	server->glimpser = (struct glimpser){0};
}

void attached_server_free(struct attached_server *server)
{
	if (!server)
		return;
	attached_server_stop(server);
	shadow_stop(&server->shadow);
	forget_older(server);
	followed_free(server->followed);
	model_free(server->model);
	g_clear_error(&server->failure);
	g_mutex_clear(&server->lock);
	g_free(server);
}
