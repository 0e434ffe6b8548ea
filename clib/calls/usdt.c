#include "usdt.h"

#define _SDT_HAS_SEMAPHORES 1
#include <sys/sdt.h>

#define SEMAPHORE(name)                                                                            \
	HIDDEN volatile unsigned short gclife_##name##_semaphore __attribute__((section(".probe"   \
	                                                                                "s")))

SEMAPHORE(call_entry);
SEMAPHORE(call_exit);
SEMAPHORE(thread_spawn);
SEMAPHORE(thread_exit);
SEMAPHORE(message_send);
SEMAPHORE(message_receive);
SEMAPHORE(collection);
SEMAPHORE(token);
SEMAPHORE(probe);
SEMAPHORE(probe_text);

#define UNUSED __attribute__((unused))

static enum gclife_answer enabled(UNUSED void *data, enum gclife_point point,
                                  UNUSED uint32_t thread)
{
	const bool attached[] = {usdt_takes_calls(),
	                         usdt_takes_calls(),
	                         gclife_thread_spawn_semaphore,
	                         gclife_thread_exit_semaphore,
	                         gclife_message_send_semaphore,
	                         gclife_message_receive_semaphore,
	                         gclife_collection_semaphore,
	                         gclife_token_semaphore,
	                         gclife_probe_semaphore | gclife_probe_text_semaphore};
	return attached[point] ? GCLIFE_ANSWER_TRACE : GCLIFE_ANSWER_DISCARD;
}

static int64_t value_at(const struct gclife_call *call, size_t index)
{
	return index < call->value_count ? call->values[index].as.integer : 0;
}

static void on_call(UNUSED void *data, const struct gclife_call *call)
{
	const struct gclife_function *is = call->function;
	if (call->event.point == GCLIFE_ON_CALL)
		STAP_PROBE6(gclife, call_entry, is->module, is->name, is->arity, call->event.tag,
		            value_at(call, 0), value_at(call, 1));
	else
		STAP_PROBE6(gclife, call_exit, is->module, is->name, is->arity, call->event.tag,
		            value_at(call, 0), call->unwound);
}

static void on_thread(UNUSED void *data, const struct gclife_thread *thread)
{
	if (thread->event.point == GCLIFE_ON_SPAWN)
		STAP_PROBE2(gclife, thread_spawn, thread->event.thread, thread->parent);
	else
		STAP_PROBE1(gclife, thread_exit, thread->event.thread);
}

static void on_message(UNUSED void *data, const struct gclife_message *message)
{
	if (message->received)
		STAP_PROBE4(gclife, message_receive, message->channel, message->id,
		            message->event.tag, message->sender);
	else
		STAP_PROBE3(gclife, message_send, message->channel, message->id,
		            message->event.tag);
}

static void on_collection(UNUSED void *data, const struct gclife_collection *collection)
{
	STAP_PROBE4(gclife, collection, collection->pause_ns, collection->duration_ns,
	            collection->heap_size, collection->free_bytes);
}

static void on_token(UNUSED void *data, const struct gclife_message *message)
{
	STAP_PROBE4(gclife, token, message->token.label, message->token.serial, message->id,
	            message->received);
}

static void on_probe(UNUSED void *data, const struct gclife_fired *fired)
{
	const struct gclife_probe *probe = fired->probe;
	if (probe)
		STAP_PROBE10(gclife, probe, probe->number, fired->event.tag, probe->integers[0],
		             probe->integers[1], probe->integers[2], probe->integers[3],
		             probe->strings[0], probe->strings[1], probe->strings[2],
		             probe->strings[3]);
	else
		STAP_PROBE2(gclife, probe_text, fired->text, fired->event.tag);
}

const struct gclife_tracer usdt_tracer = {
        .struct_size = sizeof usdt_tracer,
        .enabled = enabled,
        .call = on_call,
        .thread = on_thread,
        .message = on_message,
        .collection = on_collection,
        .token = on_token,
        .probe = on_probe,
};
