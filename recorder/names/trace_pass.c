#include "trace_pass.h"

#include "asker.h"
#include "held_files.h"
#include "reader/records.h"
#include "recorder/proc.h"
#include "symbols/binaries.h"
#include "symbols/debug_servers.h"

#include <glib/gstdio.h>
#include <signal.h>
#include <sys/wait.h>

enum { LOOK_US = 2000 };

static uint64_t bytes_of_names(const char *folder)
{
	g_autoptr(GPtrArray) paths = names_files_in(folder);
	uint64_t bytes = 0;
	struct stat status;
	FOR_EACH (const char, path, paths)
		bytes += stat(path, &status) == 0 ? (uint64_t)status.st_size : 0;
	return bytes;
}

static void take_record(void *needs, uint64_t process, uint64_t time, const struct record *record)
{
	needs_take(needs, process, time, record);
}

/*
 * The arguments are the trace, the recorder's id and the most bytes. The snapshots from outside
 * have names of their own, so only LTTng's folder is read. Whatever can be read of that is enough.
 */
int trace_pass_program(char **arguments)
{
	if (g_strv_length(arguments) != 3)
		return EXIT_FAILURE;
	g_autofree char *names = g_build_filename(arguments[0], NAMES_FOLDER, NULL),
	                *events = g_build_filename(arguments[0], "ust", NULL);
	const uint64_t most = g_ascii_strtoull(arguments[2], NULL, 10);
	struct model *model = model_new();
	debug_servers_avoid();
	proc_raise_file_limit();
	held_files_adopt((pid_t)g_ascii_strtoll(arguments[1], NULL, 10));
	binaries_load_names(model, names);
	struct asker *asker =
	        asker_new(model, arguments[0], most - MIN(most, bytes_of_names(names)));
	struct needs *needs = needs_new(asker_take, asker);
	records_read(events, needs_arise_from, take_record, needs);
	g_autoptr(GError) error = NULL;
	const bool is_written = asker_flush(asker, &error);
	needs_free(needs);
	asker_free(asker);
	model_free(model);
	return is_written ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* While a program runs, the thread that waits for it may reap the helper before we do. */
bool trace_pass_run(const char *trace, pid_t recorder, uint64_t most, const _Atomic bool *stops)
{
	g_autofree char *id = g_strdup_printf("%d", recorder),
	                *bytes = g_strdup_printf("%" G_GUINT64_FORMAT, most);
	pid_t helper;
	int status = 0;
	if (!g_spawn_async(NULL,
	                   (char *[]){"/proc/self/exe", TRACE_PASS_PROGRAM, (char *)trace, id,
	                              bytes, NULL},
	                   NULL,
	                   G_SPAWN_FILE_AND_ARGV_ZERO | G_SPAWN_DO_NOT_REAP_CHILD |
	                           G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
	                   NULL, NULL, &helper, NULL))
		return false;
	while (waitpid(helper, &status, stops ? WNOHANG : 0) == 0) {
		if (stops && *stops)
			kill(helper, SIGKILL);
		g_usleep(LOOK_US);
	}
	return status == 0;
}

/* The recorder's file has the names of processes that have ended, whose files may be gone. */
void trace_pass_copy_names(const char *trace, pid_t recorder)
{
	g_autofree char *descriptors = g_strdup_printf("/proc/%d/fd", recorder),
	                *folder = g_build_filename(trace, NAMES_FOLDER, NULL);
	g_autoptr(GDir) entries = g_dir_open(descriptors, 0, NULL);
	for (const char *name; entries && (name = g_dir_read_name(entries));) {
		g_autofree char *link = g_build_filename(descriptors, name, NULL),
		                *path = g_file_read_link(link, NULL), *bytes = NULL,
		                *copy = g_strconcat(folder, "/", name, NAMES_SUFFIX, NULL);
		size_t size;
		if (path &&
		    g_pattern_match_simple("*/" NAMES_FOLDER "/??????" NAMES_SUFFIX "*", path) &&
		    g_file_get_contents(link, &bytes, &size, NULL) &&
		    g_mkdir_with_parents(folder, 0700) == 0)
			g_file_set_contents_full(copy, bytes, (gssize)size,
			                         G_FILE_SET_CONTENTS_NONE, 0600, NULL);
	}
}

bool trace_pass_run_on_dump(const char *trace, pid_t recorder)
{
	trace_pass_copy_names(trace, recorder);
	return trace_pass_run(trace, recorder, UINT64_MAX, NULL);
}
