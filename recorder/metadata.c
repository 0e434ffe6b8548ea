#include "metadata.h"

#include "format/wire.h"
#include "install_paths.h"
#include "own_lttng.h"

#include <dlfcn.h>
#include <grp.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_US = 100 * 1000, NO_GROUP = 65534 };

struct metadata_watch {
	char *users;         /* the folder in which LTTng makes a subfolder for each user */
	GAsyncQueue *orders; /* any item in this queue stops the thread */
	GThread *thread;
};

/* The helper waits for the end of its standard input, and then joins by loading the provider. */
int metadata_program(void)
{
	g_autofree char *provider = install_path(INSTALL_LIBRARIES, WIRE_PROVIDER_FILE);
	own_lttng_prepare();
	g_unsetenv("LTTNG_UST_REGISTER_TIMEOUT");
	return read(STDIN_FILENO, &(char){0}, 1) != 0 || !dlopen(provider, RTLD_NOW);
}

static void become(void *user)
{
	const uid_t uid = GPOINTER_TO_UINT(user);
	if (uid != getuid() && (setgroups(0, NULL) || setgid(NO_GROUP) || setuid(uid)))
		_exit(EXIT_FAILURE);
}

/*
 * Returns the helper's pid, or 0 on failure. If `input` is given, the helper waits until the caller
 * closes that descriptor, and the caller must reap the helper.
 */
static pid_t start_program(uid_t user, int *input)
{
	pid_t pid = 0;
	g_spawn_async_with_pipes(NULL, (char *[]){"/proc/self/exe", METADATA_PROGRAM, NULL}, NULL,
	                         G_SPAWN_FILE_AND_ARGV_ZERO |
	                                 (input ? G_SPAWN_DO_NOT_REAP_CHILD : 0) |
	                                 G_SPAWN_CLOEXEC_PIPES | G_SPAWN_STDOUT_TO_DEV_NULL |
	                                 G_SPAWN_STDERR_TO_DEV_NULL,
	                         become, GUINT_TO_POINTER(user), &pid, input, NULL, NULL, NULL);
	return pid;
}

void metadata_flush_for_target(const struct session *session)
{
	int input;
	const pid_t pid = start_program(session->target->user, &input);
	if (!pid)
		return;
	/* A target in another pid namespace may have the same id as the helper. */
	const bool is_added = pid != session->target->own_pid && session_track(session, pid, true);
	close(input);
	waitpid(pid, NULL, 0);
	if (is_added)
		session_track(session, pid, false);
}

static void *watch_users(void *data)
{
	const struct metadata_watch *watch = data;
	g_autoptr(GHashTable) flushed = g_hash_table_new(NULL, NULL);
	while (!g_async_queue_timeout_pop(watch->orders, LOOK_US)) {
		g_autoptr(GDir) users = g_dir_open(watch->users, 0, NULL);
		for (const char *name; users && (name = g_dir_read_name(users));) {
			const uid_t user = (uid_t)g_ascii_strtoull(name, NULL, 10);
			if (g_hash_table_add(flushed, GUINT_TO_POINTER(user)))
				start_program(user, NULL);
		}
	}
	return NULL;
}

struct metadata_watch *metadata_watch_start(const char *ust_folder)
{
	if (!ust_folder) {
		start_program(getuid(), NULL);
		return NULL;
	}
	struct metadata_watch *watch = g_new(struct metadata_watch, 1);
	watch->users = g_build_filename(ust_folder, "uid", NULL);
	watch->orders = g_async_queue_new();
	watch->thread = g_thread_new("metadata", watch_users, watch);
	return watch;
}

void metadata_watch_stop(struct metadata_watch *watch)
{
	if (!watch)
		return;
	g_async_queue_push(watch->orders, watch);
	g_thread_join(watch->thread);
	g_async_queue_unref(watch->orders);
	g_free(watch->users);
	g_free(watch);
}
