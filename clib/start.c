/* Bringing the runtime up: the settings, libgc's functions and the LTTng provider. */
#include "births/unwind_cache.h"
#include "calls/server.h"
#include "deaths/roots.h"
#include "libgc.h"
#include "output.h"
#include "process/environment.h"
#include "process/process.h"
#include "recording.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OLDEST_LIBGC = 0x080200 }; /* as GC_get_version() gives 8.2.0 */

THREAD_LOCAL struct thread_state self;
struct settings settings;

static bool is_set_to(const char *name, const char *value)
{
	const char *text = environment_get(name);
	return text && strcmp(text, value) == 0;
}

static uint64_t number_in(const char *name)
{
	const char *text = environment_get(name);
	return text ? strtoull(text, NULL, 10) : 0;
}

static void read_settings(void)
{
	settings.recording = number_in(WIRE_ENV_RECORDING);
	settings.kinds = (is_set_to(WIRE_ENV_EVENTS, "plain") ? 0 : KIND_PACKED) |
	                 (is_set_to(WIRE_ENV_EVENTS, "packed") ? 0 : KIND_PLAIN);
	if (is_set_to(WIRE_ENV_DEATHS, "marks"))
		settings.deaths = DEATHS_MARKS;
	if (is_set_to(WIRE_ENV_DEATHS, "finalizer"))
		settings.deaths = DEATHS_FINALIZER;
	settings.collect_every = number_in(WIRE_ENV_COLLECT_EVERY);
	settings.sample = number_in(WIRE_ENV_SAMPLE);
	settings.stacks = number_in(WIRE_ENV_STACKS) != 0;
	settings.heap = number_in(WIRE_ENV_HEAP) != 0;
}

/* A channel that asks to block only does so if LTTng-UST finds this variable as it loads. */
static void *open_with_blocking(const char *path)
{
	static char allow[] = "LTTNG_UST_ALLOW_BLOCKING=1";
	char **original = environ;
	environ = environment_with(allow);
	void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	environ = original;
	return module;
}

/* Not $ORIGIN, which is another library's if that one wraps dlopen, as the sanitizers do. */
static const char *provider_path(void)
{
	static char path[PATH_MAX + sizeof WIRE_PROVIDER_FILE];
	Dl_info runtime;
	if (dladdr(path, &runtime) && realpath(runtime.dli_fname, path))
		memcpy(basename(path), WIRE_PROVIDER_FILE, sizeof WIRE_PROVIDER_FILE);
	return path;
}

/* Whoever else owned the file could cut it short, and so send us SIGBUS. */
static struct meter *find_meter(void)
{
	char path[sizeof METER_PATH + 20];
	(void)snprintf(path, sizeof path, METER_PATH, settings.recording);
	const int file = settings.recording ? open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC) : -1;
	if (file < 0)
		return NULL;
	struct stat status;
	void *page = fstat(file, &status) == 0 && status.st_uid == geteuid() &&
	                             status.st_size >= (off_t)sizeof(struct meter)
	                     ? mmap(NULL, sizeof(struct meter), PROT_READ | PROT_WRITE, MAP_SHARED,
	                            file, 0)
	                     : MAP_FAILED;
	close(file);
	return page == MAP_FAILED ? NULL : page;
}

static void load_provider(void)
{
	struct provider *(*entry)(void) = NULL;
	process_prepare();
	read_settings();
	void *module = open_with_blocking(provider_path());
	if (module)
		*(void **)&entry = dlsym(module, "gclife_provider_1");
	if (entry)
		provider = entry();
	if (provider) {
		provider->meter = find_meter();
		process_follow();
		server_start();
	}
}

static pthread_once_t provider_once = PTHREAD_ONCE_INIT;
static _Atomic bool started;

static void start(void)
{
	int error = errno;
	process_prepare();
	libgc_bind();
	const unsigned version = libgc.GC_get_version ? libgc.GC_get_version() : 0;
	recording.has_libgc = version >= OLDEST_LIBGC;
	recording.old_libgc = recording.has_libgc ? 0 : version;
	if (version) {
		const struct link_map *last = roots_last_library();
		pthread_once(&provider_once, load_provider);
		roots_exclude_after(last);
	}
	if (settings.stacks)
		unwind_start();
	dlerror(); /* the program must not find an error of ours there */
	errno = error;
	atomic_store_explicit(&started, true, memory_order_release);
}

void runtime_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (!LIKELY(atomic_load_explicit(&started, memory_order_acquire)))
		pthread_once(&once, start);
}

static void start_tracing(void)
{
	int error = errno;
	if (libgc_follows())
		runtime_start();
	pthread_once(&provider_once, load_provider);
	dlerror();
	errno = error;
}

void runtime_start_tracing(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, start_tracing);
}

/* As early as possible: before the program has threads, or has dropped its rights. */
__attribute__((constructor)) static void start_if_libgc_is_here(void)
{
	process_prepare();
	if (libgc_follows())
		runtime_start();
	dlerror();
}

/* A library's constructor may come even earlier. */
HOOK(void, GC_init, (void))
{
	runtime_start();
	libgc.GC_init();
}
