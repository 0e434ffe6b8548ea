#include "provider.h"

#include "base/clock_word.h"
#include "base/dynamic.h"
#include "base/environment.h"
#include "base/libc.h"
#include "base/process.h"
#include "base/settings.h"
#include "daemon_watch.h"
#include "libgc/roots.h"
#include "ring_writer.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const volatile int off = 0, on = 1;
const volatile int *provider_switches[3] = {&off, &off, &off};
_Atomic int provider_first_switch_off;
_Atomic uint64_t provider_refused_until;
static const uint64_t no_clock[2];
const volatile uint64_t *provider_clock = no_clock;

static struct ring_head *head;
static bool uses_ring;
static _Atomic bool awaits_daemon;
static bool expects_daemon; /* if set, LTTng is loaded without watching for a daemon */
static struct lttng_module *_Atomic lttng;
static struct emitter emitter;
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

/*
 * If LTTNG_UST_APP_PATH is set, the daemon keeps its file where daemon_watch.c does not look. The
 * runtime then assumes that a daemon is running.
 */
void provider_start(void)
{
	head = ring_connect();
	uses_ring = head && head->slots;
	awaits_daemon = !uses_ring;
	expects_daemon = settings.recording || environment_get("LTTNG_UST_APP_PATH");
	const volatile int *clock = expects_daemon ? NULL : clock_word_find();
	if (!expects_daemon)
		daemon_watch_start();
	provider_switches[0] = clock ? clock : &on;
	if (clock)
		provider_clock = (const volatile uint64_t *)clock - 1;
}

/*
 * Returns true when the runtime should stop waiting for a daemon. It checks for one at most once
 * per tick of the coarse clock, and stops waiting when the process enters a sandbox.
 */
static bool wait_is_over(void)
{
	static _Atomic uint64_t looked_at;
	if (expects_daemon || process_is_sandboxed())
		return true;
	const volatile int *clock = provider_switches[0];
	if (clock != &on)
		POKE(provider_first_switch_off, *clock);
	const uint64_t now = clock_coarse();
	if (now == PEEK(looked_at))
		return false;
	POKE(looked_at, now);
	return daemon_watch_sees_one();
}

bool provider_claim_loading(void)
{
	const bool is_claimed =
	        PEEK(awaits_daemon) && wait_is_over() && atomic_exchange(&awaits_daemon, false);
	if (is_claimed)
		provider_switches[0] = &off;
	/* Reset this on every call, since a thread in wait_is_over() may have set it again. */
	if (!awaits_daemon && PEEK(provider_first_switch_off))
		provider_first_switch_off = 0;
	return is_claimed;
}

/*
 * Loads the module with LTTNG_UST_ALLOW_BLOCKING set for the duration. A blocking channel blocks
 * only if LTTng-UST finds this variable as it loads.
 */
static void *open_with_blocking(const char *path)
{
	static char allow[] = "LTTNG_UST_ALLOW_BLOCKING=1";
	char **original = environ;
	char **changed = environ = environment_with(allow);
	void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
	/* Keep the array if another thread has set a variable meanwhile. */
	if (environ == changed)
		environ = original;
	return module;
}

/*
 * Returns the path of the LTTng module, which lies beside the runtime. $ORIGIN cannot be used: if
 * another library wraps dlopen(), as the sanitizers do, it expands to that library's folder.
 */
static const char *provider_path(void)
{
	static char path[PATH_MAX + sizeof WIRE_PROVIDER_FILE];
	Dl_info runtime;
	if (dladdr(path, &runtime) && realpath(runtime.dli_fname, path))
		memcpy(basename(path), WIRE_PROVIDER_FILE, sizeof WIRE_PROVIDER_FILE);
	return path;
}

/*
 * Disables the destructors of LTTng's libraries. The destructors of a library that the program
 * opens later would run after them, when no event can be written any more. Skipping LTTng's is
 * harmless, because its libraries are never unloaded before the process ends.
 */
static int drop_destructors(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                            __attribute__((unused)) void *data)
{
	static const char *const names[] = {"/" WIRE_PROVIDER_FILE, "/liblttng-ust.so",
	                                    "/liblttng-ust-common.so",
	                                    "/liblttng-ust-tracepoint.so"};
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		ElfW(Dyn) *entry = strstr(module->dlpi_name, names[i])
		                           ? dynamic_entry(module, DT_FINI_ARRAYSZ)
		                           : NULL;
		if (entry)
			dynamic_patch(module, &entry->d_un.d_val, 0);
	}
	return 0;
}

static void load(void)
{
	const struct link_map *last = roots_last_library();
	void *library = open_with_blocking(provider_path());
	struct lttng_module *module = library ? libc_dlsym()(library, LTTNG_MODULE_SYMBOL) : NULL;
	dlerror(); /* clear any error, so that the program does not see it */
	if (libgc.version)
		roots_exclude_after(last);
	if (!module)
		return;
	module->meter = provider_meter();
	dl_iterate_phdr(drop_destructors, NULL);
	provider_switches[0] = module->switches[RECORD_PACKED];
	provider_switches[1] = module->switches[RECORD_INSTANCE];
	provider_switches[2] = module->switches[RECORD_NIT_INSTANCE];
	lttng = module;
}

void provider_load_lttng(void)
{
	const int error = errno;
	int cancellation;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancellation);
	pthread_mutex_lock(&loading);
	load();
	pthread_mutex_unlock(&loading);
	errno = error;
	pthread_setcancelstate(cancellation, NULL);
}

/*
 * The wait has a time limit to avoid a deadlock: this thread may hold the dynamic loader's lock,
 * which the thread that is loading LTTng needs.
 */
bool provider_pause_loading(void)
{
	enum { PATIENCE_SECONDS = 5 };
	const struct timespec deadline = {.tv_sec = time(NULL) + PATIENCE_SECONDS};
	return pthread_mutex_timedlock(&loading, &deadline) == 0;
}

void provider_resume_loading(void)
{
	pthread_mutex_unlock(&loading);
}

struct lttng_module *provider_lttng(void)
{
	return lttng;
}

bool provider_is_ring(void)
{
	return uses_ring;
}

struct meter *provider_meter(void)
{
	return head ? &head->meter : NULL;
}

struct ticks *provider_ticks(void)
{
	static struct ticks own = {.count = 1};
	return uses_ring ? &head->ticks : &own;
}

/*
 * The ring accepts no plain events. Such an event gets its timestamp when LTTng writes it, and in
 * the recorder that would be too late.
 */
const volatile int *provider_switch(enum record_kind kind)
{
	const struct lttng_module *module = lttng;
	if (!uses_ring)
		return module ? module->switches[kind] : &off;
	return record_is(kind, EVENT_PLAIN) ? &off : &on;
}

bool provider_takes(enum record_kind kind)
{
	return *provider_switch(kind) && (uses_ring || lttng->has_consumer());
}

bool provider_awaits_daemon(void)
{
	return PEEK(awaits_daemon);
}

bool provider_asks_to_detach(void)
{
	const struct lttng_module *module = lttng;
	return module && module->asks_to_detach();
}

bool provider_begin(const struct record *start, uint64_t first_id)
{
	emitter.recording = settings.recording;
	emitter.process = hash_mix(hash_mix((uintptr_t)&emitter, clock_now()), (uint64_t)getpid());
	if (head && !head->has_begun)
		head->has_begun = true;
	if (!uses_ring)
		return lttng && lttng->write(&emitter, start);
	ring_open(emitter.process, first_id);
	ring_write(start);
	return true;
}

bool provider_write(const struct record *record)
{
	if (lttng)
		return lttng->write(&emitter, record);
	if (uses_ring && record->kind != RECORD_FLUSH) /* the recorder does the flushing */
		ring_write(record);
	return uses_ring;
}

void provider_note_stray(const struct record *start)
{
	if (uses_ring)
		head->missed |= WIRE_RECORDING_UNSEEN_FORK;
	else
		provider_begin(start, 0);
}
