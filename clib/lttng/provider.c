/* The only code that knows LTTng-UST. provider.h says why it is a module of its own. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng/calls.h"
#include "lttng/gclife_events.h"
#include "lttng/nit_events.h"

#include "lttng/consumer.h"
#include "lttng/held_descriptors.h"

#include <lttng/ust-fork.h>
#include <string.h>

#define STATE(provider, name) (&lttng_ust_tracepoint_##provider##___##name.state)

static struct provider lttng;

#define WRITE_SIZED(bytes, name, ...) WRITE_EVENT(bytes, gclife, name, &lttng.identity, __VA_ARGS__)
#define WRITE(name, ...) WRITE_SIZED(EVENT_SMALL, name, __VA_ARGS__)

static unsigned kinds(void)
{
	if (consumer_state() == CONSUMER_DEAD)
		return 0;
	bool plain = lttng_ust_tracepoint_enabled(gclife, object_instance) ||
	             lttng_ust_tracepoint_enabled(gclife, object_destroy) ||
	             lttng_ust_tracepoint_enabled(Nit_Compiler, Object_Instance) ||
	             lttng_ust_tracepoint_enabled(Nit_Compiler, Object_Destroy);
	return (plain ? KIND_PLAIN : 0) |
	       (lttng_ust_tracepoint_enabled(gclife, packed) ? KIND_PACKED : 0);
}

static bool asks_to_detach(void)
{
	return lttng_ust_tracepoint_enabled(gclife, detach) &&
	       !lttng_ust_tracepoint_enabled(gclife, stay);
}

static void write_start(struct process_start *start)
{
	int balance = 0;
	/* If the pipes are only cut off, a start without an end shows that records are missing. */
	if (consumer_admit(EVENT_ESSENTIAL) || consumer_state() == CONSUMER_CUT_OFF)
		lttng_ust_tracepoint(gclife, process_start, &lttng.identity, start, &balance);
	start->accepted = balance > 0;
	if (start->accepted)
		consumer_note_counters();
}

static void write_end(const struct process_end *end)
{
	WRITE_SIZED(EVENT_ESSENTIAL, process_end, end);
}

static void write_module(const struct module *module)
{
	WRITE(module, module);
}

static void write_stack(const struct stack *stack)
{
	WRITE_SIZED(EVENT_SMALL + stack->depth * sizeof *stack->frames, stack, stack);
}

static void write_site(const struct site *site)
{
	WRITE(site, site);
}

static void write_collection(const struct collection *collection)
{
	WRITE(collection, collection);
}

static void write_packed(const struct packet *packet)
{
	WRITE_SIZED(event_with(packet), packed, packet);
}

static void write_heap(uint64_t snapshot, const struct packet *packet)
{
	WRITE_SIZED(event_with(packet), heap, snapshot, packet);
}

static bool is_nit(const struct object *object)
{
	return strcmp(object->site->host, "nit") == 0;
}

static void write_instance(const struct object *object, uint32_t thread, const char *tag)
{
	WRITE(object_instance, object, thread, tag);
	if (lttng_ust_tracepoint_enabled(Nit_Compiler, Object_Instance) && is_nit(object))
		WRITE_EVENT(EVENT_SMALL, Nit_Compiler, Object_Instance, object);
}

static void write_destroy(const struct object *object, enum wire_cause cause)
{
	WRITE(object_destroy, object, (uint8_t)cause);
	if (lttng_ust_tracepoint_enabled(Nit_Compiler, Object_Destroy) && is_nit(object))
		WRITE_EVENT(EVENT_SMALL, Nit_Compiler, Object_Destroy, object);
}

static void write_resize(const struct object *object)
{
	WRITE(object_resize, object);
}

static void start_anew(sigset_t *signals)
{
	consumer_forget_counters();
	lttng_ust_after_fork_child(signals);
}

static struct provider lttng = {
        .switches = {STATE(gclife, packed), STATE(gclife, object_instance),
                     STATE(Nit_Compiler, Object_Instance), STATE(gclife, process_start)},
        .descriptors = &held_descriptors,
        .kinds = kinds,
        .asks_to_detach = asks_to_detach,
        .process_start = write_start,
        .process_end = write_end,
        .module = write_module,
        .stack = write_stack,
        .site = write_site,
        .collection = write_collection,
        .packed = write_packed,
        .heap = write_heap,
        .instance = write_instance,
        .destroy = write_destroy,
        .resize = write_resize,
        .calls = &lttng_calls,
        .before_fork = lttng_ust_before_fork,
        .after_fork_parent = lttng_ust_after_fork_parent,
        .after_fork_child = start_anew,
};

struct provider *gclife_provider_1(void)
{
	return &lttng;
}

/*
 * The last moment at which events can be written. This module was loaded after the program's
 * libraries, so their destructors have run; LTTng's own, defined above, run after this one.
 */
__attribute__((destructor)) static void at_exit(void)
{
	if (lttng.at_exit)
		lttng.at_exit();
}
