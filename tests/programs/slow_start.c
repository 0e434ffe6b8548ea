/*
 * When a session starts, LTTng-UST turns its events on one by one, and takes none of them until all
 * are on. Preloaded, this library makes it pause before it turns on the event for a process's
 * start, and leaves that event for the last, as a busy machine may.
 */
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static struct {
	const char *provider, *event, *signature;
	void (*probe)(void);
	void *data;
} held;

static void *real(const char *name)
{
	return dlsym(dlopen("liblttng-ust-tracepoint.so.1", RTLD_NOW | RTLD_NOLOAD), name);
}

int lttng_ust_tp_probe_register_queue_release(const char *provider, const char *event,
                                              void (*probe)(void), void *data,
                                              const char *signature)
{
	__typeof__(&lttng_ust_tp_probe_register_queue_release) turn_on = real(__func__);
	if (held.event || strcmp(event, "process_start") != 0)
		return turn_on(provider, event, probe, data, signature);
	held = (__typeof__(held)){provider, event, signature, probe, data};
	return 0;
}

/* LTTng-UST calls this once it has turned the events on, just before the session takes them. */
void lttng_ust_tp_probe_prune_release_queue(void)
{
	if (held.event) {
		usleep(300 * 1000);
		lttng_ust_tp_probe_register_queue_release(held.provider, held.event, held.probe,
		                                          held.data, held.signature);
		held.event = NULL;
	}
	((void (*)(void))real(__func__))();
}
