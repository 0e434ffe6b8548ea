/*
 * The public functions for tags and tokens, and for the messages that carry both between threads.
 */
#include "base/lock.h"
#include "calls/call_output.h"
#include "calls/call_state.h"
#include "calls/tracers.h"
#include "lifecycle/start.h"
#include "lifecycle/watch.h"
#include "objects/drain.h"

#include <unistd.h>

_Static_assert(sizeof(struct gclife_envelope) == 36 * sizeof(uint64_t), "as gclife.nim has it");

const char *gclife_tag(void)
{
	return log_tag();
}

/* Returns this thread's state, or null. Unlike call_state_begin(), it works in a callback too. */
static struct call_state *own(void)
{
	return runtime_enter_calls() ? call_state_adopt() : NULL;
}

static void save(const struct call_state *thread, struct gclife_tag_state *state)
{
	if (!state)
		return;
	*state = (struct gclife_tag_state){.spreads = !(thread && thread->hides_tag),
	                                   .was_received = thread && thread->tag_was_received};
	(void)stpcpy(state->text, log_tag());
}

static void put(struct call_state *thread, const char *text, bool was_received)
{
	if (!thread) {
		call_output_lose(call_state_refusal());
		return;
	}
	thread->tag_was_received = was_received;
	if (strcmp(text, log_tag()) == 0)
		return;
	HOLD(LOCK_RECORDS);
	if (!drain_and_tag(text))
		call_output_lose(WIRE_CALLS_NO_MEMORY);
}

void gclife_put_tag(const char *text, struct gclife_tag_state *before)
{
	struct call_state *thread = own();
	save(thread, before);
	put(thread, text ? text : "", false);
}

void gclife_spread_tag(int spreads, struct gclife_tag_state *before)
{
	struct call_state *thread = own();
	save(thread, before);
	if (thread)
		thread->hides_tag = !spreads;
}

void gclife_restore_tag(const struct gclife_tag_state *state)
{
	struct call_state *thread = own();
	put(thread, state->text, state->was_received);
	if (thread)
		thread->hides_tag = !state->spreads;
}

void gclife_put_token(uint64_t label)
{
	struct call_state *thread = own();
	if (thread)
		thread->token = (struct gclife_token){label, 0};
}

void gclife_get_token(struct gclife_token *token)
{
	*token = own_calls.state ? own_calls.state->token : (struct gclife_token){0};
}

static void report(enum gclife_point point, const struct gclife_envelope *envelope,
                   const char *channel, bool received)
{
	struct call_state *thread = call_state_begin((uintptr_t)__builtin_dwarf_cfa());
	if (!thread) {
		call_output_lose(call_state_refusal());
		return;
	}
	const unsigned tracers = tracers_ask(tracers_general, point, thread->id);
	if (tracers) {
		const struct gclife_message message = {{point, thread->id, clock_now(), log_tag()},
		                                       channel ? channel : "",
		                                       envelope->id,
		                                       envelope->sender,
		                                       received,
		                                       envelope->token};
		tracers_give(tracers, &message.event, message.event.time);
	}
	call_state_end(thread);
	watch_signals();
}

void gclife_send(struct gclife_envelope *envelope, const char *channel)
{
	static _Atomic uint32_t sent;
	struct call_state *thread = own();
	*envelope = (struct gclife_envelope){.sender = thread ? thread->id : (uint32_t)gettid()};
	/* The sender's thread id makes the message's id unique across processes. */
	envelope->id = (uint64_t)envelope->sender << 32 | ++sent;
	if (!thread || !thread->hides_tag)
		(void)stpcpy(envelope->tag, log_tag());
	if (thread && thread->token.label) {
		thread->token.serial++;
		envelope->token = thread->token;
	}
	report(GCLIFE_ON_SEND, envelope, channel, false);
	if (envelope->token.label)
		report(GCLIFE_ON_TOKEN, envelope, channel, false);
}

/*
 * A tag or token that came with one message is replaced by that of the next message, even if the
 * next has none. A tag that the thread set itself is replaced only by another tag.
 */
void gclife_receive(const struct gclife_envelope *envelope, const char *channel)
{
	struct call_state *thread = own();
	char tag[sizeof envelope->tag + 1] = "";
	memcpy(tag, envelope->tag, sizeof envelope->tag);
	if (*tag || (thread && thread->tag_was_received))
		put(thread, tag, true);
	if (thread && (thread->token.label != envelope->token.label ||
	               thread->token.serial < envelope->token.serial))
		thread->token = envelope->token;
	report(GCLIFE_ON_RECEIVE, envelope, channel, true);
	if (envelope->token.label)
		report(GCLIFE_ON_TOKEN, envelope, channel, true);
}
