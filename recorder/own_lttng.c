#include "own_lttng.h"

#include "install_paths.h"
#include "notice.h"

#include <dlfcn.h>
#include <fcntl.h>

void own_lttng_prepare(void)
{
	g_setenv("LTTNG_UST_ALLOW_BLOCKING", "1", TRUE);
	g_setenv("LTTNG_UST_REGISTER_TIMEOUT", "60000", TRUE);
	/* Otherwise LTTng reads the files of all our libraries. */
	g_setenv("LTTNG_UST_WITHOUT_BADDR_STATEDUMP", "1", TRUE);
}

static void *load(G_GNUC_UNUSED void *unused)
{
	g_autofree char *path = install_path(INSTALL_LIBRARIES, WIRE_PROVIDER_FILE);
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	struct lttng_module *lttng = library ? dlsym(library, LTTNG_MODULE_SYMBOL) : NULL;
	if (!lttng)
		notice("warning: nothing can be recorded: %s", dlerror());
	for (int held = -1; lttng && (held = lttng->descriptors->next(held + 1)) >= 0;)
		fcntl(held, F_SETFD, FD_CLOEXEC);
	return lttng;
}

struct lttng_module *own_lttng(void)
{
	static GOnce once = G_ONCE_INIT;
	return g_once(&once, load, NULL);
}

/* The recorder's own events bypass the meter, which keeps room in reserve for them. */
static void write_own(uint64_t token, const struct record *record)
{
	g_autofree struct emitter *emitter = g_new0(struct emitter, 1);
	struct lttng_module *lttng = own_lttng();
	if (!lttng)
		return;
	emitter->recording = token;
	emitter->process = wire_recorder(token);
	lttng->meter = NULL;
	lttng->write(emitter, record);
}

/*
 * Writes the start of a process that never ends. Even an old reader, which does not know the flags
 * for missed processes, then reports the trace as incomplete.
 */
static void write_missed(uint64_t token)
{
	write_own(token, &RECORD(process_start, .pid = (uint64_t)getpid(), .program = "gclife",
	                         .flags = WIRE_START_MISSED));
}

void own_lttng_write_end(uint64_t token, const struct ring_file *file, uint32_t flags)
{
	static const struct ring_head none;
	const struct ring_head *head = file ? file->head : &none;
	const uint32_t missed = ring_file_missed(file);
	if (missed)
		write_missed(token);
	flags |= missed | (head->meter.is_full ? WIRE_RECORDING_DISK_FULL : 0U) |
	         (head->was_bypassed ? WIRE_RECORDING_BYPASSED : 0U);
	write_own(token, &RECORD(recording_end, .born = head->meter.born, .gone = head->meter.gone,
	                         .flags = flags));
}
