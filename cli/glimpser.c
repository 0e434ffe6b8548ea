#include "glimpser.h"

#include "hosts/unmangle.h"
#include "load/reader.h"
#include "recorder/outside/snapshot.h"
#include "scratch.h"

#include <signal.h>
#include <sys/wait.h>

#define ANSWER_FILE "glimpse"

/* The process is stopped for at most 1% of the time, and we use at most a tenth of a processor. */
enum { LEAST_INTERVAL_US = 2 * G_USEC_PER_SEC, INTERVAL_PER_PAUSE = 100, INTERVAL_PER_WORK = 10 };

static GVariant *read_glimpse(const char *folder, GError **error)
{
	struct model *model = reader_read((char *[]){(char *)folder, NULL},
	                                  &(struct interests){.heap = true}, NULL, error);
	struct symbols *symbols = symbols_new(model, host_unmangle);
	struct holders *holders =
	        model ? holders_new(model, &(struct why_choice){.depth = 1}, symbols, error) : NULL;
	GVariant *glimpse = holders ? glimpse_of(holders) : NULL;
	holders_free(holders);
	symbols_free(symbols);
	model_free(model);
	return glimpse;
}

/* The arguments are the process, the first id and the folder. */
int glimpser_program(char **arguments)
{
	if (g_strv_length(arguments) != 3)
		return EXIT_FAILURE;
	const uint64_t first_id = g_ascii_strtoull(arguments[1], NULL, 10);
	const struct snapshot_order order = {.pid = (pid_t)g_ascii_strtoll(arguments[0], NULL, 10),
	                                     .folder = arguments[2],
	                                     .knows_tracked = first_id,
	                                     .first_id = first_id};
	g_autoptr(GError) error = NULL;
	GVariant *found =
	        snapshot_take(&order, NULL, &error) ? read_glimpse(order.folder, &error) : NULL;
	g_autoptr(GVariant) glimpse =
	        g_variant_ref_sink(found ? found : glimpse_of_failure(error->message));
	g_autofree char *path = g_build_filename(order.folder, ANSWER_FILE, NULL);
	return !g_file_set_contents(path, g_variant_get_data(glimpse),
	                            (gssize)g_variant_get_size(glimpse), NULL);
}

static void note_failure(struct glimpser *glimpser, const char *message)
{
	g_free(glimpser->failure);
	glimpser->failure = g_strdup(message);
}

static void begin(struct glimpser *glimpser, uint64_t first_id)
{
	g_autoptr(GError) error = NULL;
	g_autofree char *pid = g_strdup_printf("%d", glimpser->pid),
	                *id = g_strdup_printf("%" G_GUINT64_FORMAT, first_id);
	glimpser->helper_began = g_get_monotonic_time();
	glimpser->due = glimpser->helper_began + LEAST_INTERVAL_US;
	if ((glimpser->folder = scratch_new(&error)) &&
	    g_spawn_async(
	            NULL,
	            (char *[]){"/proc/self/exe", GLIMPSER_PROGRAM, pid, id, glimpser->folder, NULL},
	            NULL,
	            G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
	                    G_SPAWN_STDOUT_TO_DEV_NULL,
	            NULL, NULL, &glimpser->helper, &error))
		return;
	note_failure(glimpser, error->message);
	scratch_remove(g_steal_pointer(&glimpser->folder));
}

static GVariant *read_answer(const char *folder)
{
	g_autofree char *path = g_build_filename(folder, ANSWER_FILE, NULL);
	char *bytes;
	size_t size;
	return g_variant_ref_sink(
	        g_file_get_contents(path, &bytes, &size, NULL)
	                ? g_variant_new_from_data(G_VARIANT_TYPE(GLIMPSE_TYPE), bytes, size, FALSE,
	                                          g_free, bytes)
	                : glimpse_of_failure("the snapshot ended without a result; the disk or the "
	                                     "memory may be full"));
}

static void collect(struct glimpser *glimpser)
{
	g_autoptr(GVariant) glimpse = read_answer(glimpser->folder);
	const gint64 work = g_get_monotonic_time() - glimpser->helper_began,
	             pause = (gint64)(glimpse_pause(glimpse) / 1000);
	scratch_remove(g_steal_pointer(&glimpser->folder));
	glimpser->helper = 0;
	glimpser->due = MAX(glimpser->due, glimpser->helper_began + MAX(pause * INTERVAL_PER_PAUSE,
	                                                                work * INTERVAL_PER_WORK));
	note_failure(glimpser, glimpse_failure(glimpse));
	if (glimpser->failure)
		return;
	glimpser->taken_at = glimpser->helper_began;
	if (!glimpser->first)
		glimpser->first = g_variant_ref(glimpse);
	g_clear_pointer(&glimpser->latest, g_variant_unref);
	glimpser->latest = g_steal_pointer(&glimpse);
}

bool glimpser_step(struct glimpser *glimpser, uint64_t first_id)
{
	if (glimpser->helper && waitpid(glimpser->helper, NULL, WNOHANG) != 0) {
		collect(glimpser);
		return true;
	}
	if (!glimpser->helper && g_get_monotonic_time() >= glimpser->due)
		begin(glimpser, first_id);
	return false;
}

void glimpser_clear(struct glimpser *glimpser)
{
	if (glimpser->helper && kill(glimpser->helper, SIGKILL) == 0)
		waitpid(glimpser->helper, NULL, 0);
	scratch_remove(glimpser->folder);
	g_clear_pointer(&glimpser->first, g_variant_unref);
	g_clear_pointer(&glimpser->latest, g_variant_unref);
	g_free(glimpser->failure);
}
