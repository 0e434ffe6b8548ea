#include "call_output.h"

#include "base/environment.h"
#include "call_state.h"
#include "objects/sessions.h"
#include "rule.h"
#include "trace/modules.h"
#include "values.h"

/* LTTng drops an event that is larger than one of its buffers. */
enum { TEXT_MAX = 1023 };

static _Atomic uint32_t flags;
static _Atomic uint64_t lost;
static bool only_packed, only_plain;
static uint32_t epoch;

/* Counts of what has been written. The reader compares them with what it finds in the trace. */
static struct {
	uint32_t flags;
	uint64_t packets, events, totals, lost;
} written;

void call_output_start(void)
{
	const char *wanted = environment_get(WIRE_ENV_CALL_EVENTS);
	only_packed = wanted && strcmp(wanted, "packed") == 0;
	only_plain = wanted && strcmp(wanted, "plain") == 0;
}

const volatile int *call_output_switch(enum record_kind kind)
{
	static const volatile int off;
	return (kind == RECORD_CALLS ? only_plain : only_packed) ? &off : provider_switch(kind);
}

void call_output_note(enum wire_calls_end flag)
{
	if (!(PEEK(flags) & flag))
		flags |= flag;
}

void call_output_lose(enum wire_calls_end cause)
{
	if (own_calls.in_callback)
		return;
	call_output_note(cause);
	lost++;
}

void call_output_packet(uint32_t thread, const uint8_t *bytes, uint32_t length)
{
	static uint64_t words[RECORD_BYTES / sizeof(uint64_t)];
	memset(mempcpy(words, bytes, length), 0, -(size_t)length % sizeof *words);
	output_write(&RECORD_WITH_BYTES(calls, words, length, .sequence = written.packets++,
	                                .thread = thread));
}

void call_output_breakpoint(const char *action, unsigned kinds, const char *pattern, long matched)
{
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (kinds >> kind & 1)
			output_write(&RECORD(breakpoint, .action = action, .kind = kind_names[kind],
			                     .pattern = pattern, .matched = (uint64_t)matched));
}

bool call_output_open(void)
{
	if (!sessions_open_for_calls())
		return false;
	if (epoch == output_epoch())
		return true;
	epoch = output_epoch();
	written = (__typeof__(written)){0};
	for (uint32_t i = 0; i < rules_count(); i++)
		call_output_breakpoint("set", rules[i]->set, rules[i]->text, rules[i]->matched);
	/*
	 * If both packed and plain events are enabled, an empty packet tells the reader from the
	 * start to count the packed ones.
	 */
	if (*call_output_switch(RECORD_CALLS) && *call_output_switch(RECORD_CALL_ENTRY))
		call_output_packet(0, (const uint8_t *)"", 0);
	return true;
}

void call_output_describe(struct function *function)
{
	const struct gclife_function *is = &function->is;
	if (function->described == output_epoch())
		return;
	if (is->address)
		module_of(is->address);
	output_write(&RECORD(function, .function_id = function->number, .module = is->module,
	                     .name = is->name, .arity = (uint64_t)is->arity,
	                     .parameters = is->parameters, .file = is->file, .line = is->line,
	                     .host = function->host, .address = (uintptr_t)is->address,
	                     .source = function->source));
	function->described = output_epoch();
}

/* Groups of fields that several events share. */
#define THREAD_FIELDS(event) .thread = (event).thread, .tag = (event).tag
#define FUNCTION_NAME_FIELDS(called) .function = (called)->label, .function_id = (called)->number
#define USAGE_FIELDS(usage)                                                                        \
	.time_ns = (usage)->wall, .cpu_ns = (usage)->cpu, .objects = (usage)->objects,             \
	.bytes = (usage)->bytes

void call_output_call(const struct gclife_call *call, const struct usage *usage)
{
	struct function *function = functions[((const struct function *)call->function)->number];
	const bool returns = call->event.point == GCLIFE_ON_RETURN;
	call_output_describe(function);
	if (call->caller)
		module_of(call->caller);
	written.events += call->kind == GCLIFE_TRACE;
	const struct values_text values = values_format(call->values, call->value_count);
	if (call->kind == GCLIFE_META)
		output_write(&RECORD(meta_call, FUNCTION_NAME_FIELDS(function), .returned = returns,
		                     .values = values.text, .caller = (uintptr_t)call->caller,
		                     THREAD_FIELDS(call->event)));
	else if (returns)
		output_write(&RECORD(call_exit, FUNCTION_NAME_FIELDS(function),
		                     .result = values.text, .unwound = call->unwound != 0,
		                     USAGE_FIELDS(usage), THREAD_FIELDS(call->event)));
	else
		output_write(&RECORD(call_entry, FUNCTION_NAME_FIELDS(function),
		                     .arguments = values.text, .caller = (uintptr_t)call->caller,
		                     USAGE_FIELDS(usage), THREAD_FIELDS(call->event)));
}

/*
 * Returns the text, or a shortened copy that lasts until four more have been made. The copies are
 * not on the stack, which may be small.
 */
static const char *within_limit(const char *text)
{
	static char copies[4][TEXT_MAX + 1];
	static unsigned next;
	if (!text || strnlen(text, TEXT_MAX + 1) <= TEXT_MAX)
		return text;
	char *copy = copies[next++ % (sizeof copies / sizeof *copies)];
	(void)stpcpy(mempcpy(copy, text, utf8_length_within(text, TEXT_MAX - strlen("..."))),
	             "...");
	return copy;
}

static struct record record_of_message(const struct gclife_message *message)
{
	const char *channel = within_limit(message->channel);
	if (message->event.point == GCLIFE_ON_TOKEN)
		return RECORD(token, .label = message->token.label, .serial = message->token.serial,
		              .received = message->received != 0, .channel = channel,
		              .message = message->id, THREAD_FIELDS(message->event));
	if (message->received)
		return RECORD(message_receive, .channel = channel, .message = message->id,
		              .sender = message->sender, THREAD_FIELDS(message->event));
	return RECORD(message_send, .channel = channel, .message = message->id,
	              THREAD_FIELDS(message->event));
}

static struct record record_of_probe(const struct gclife_fired *fired)
{
	const struct gclife_probe *probe = fired->probe;
	if (!probe)
		return RECORD(probe_text, .text = within_limit(fired->text),
		              THREAD_FIELDS(fired->event));
	return RECORD(probe, .number = probe->number, .i1 = (uint64_t)probe->integers[0],
	              .i2 = (uint64_t)probe->integers[1], .i3 = (uint64_t)probe->integers[2],
	              .i4 = (uint64_t)probe->integers[3], .s1 = within_limit(probe->strings[0]),
	              .s2 = within_limit(probe->strings[1]), .s3 = within_limit(probe->strings[2]),
	              .s4 = within_limit(probe->strings[3]), THREAD_FIELDS(fired->event));
}

void call_output_event(const struct gclife_event *event)
{
	const void *whole = event;
	struct record record;
	if (event->point == GCLIFE_ON_SPAWN)
		record = RECORD(thread_spawn,
		                .parent = ((const struct gclife_thread *)whole)->parent,
		                THREAD_FIELDS(*event));
	else if (event->point == GCLIFE_ON_EXIT)
		record = RECORD(thread_exit, THREAD_FIELDS(*event));
	else if (event->point == GCLIFE_ON_PROBE)
		record = record_of_probe(whole);
	else
		record = record_of_message(whole);
	output_write(&record);
}

void call_output_totals(struct function *function, uint32_t thread, const struct totals *totals)
{
	if (!*provider_switch(RECORD_CALL_TOTALS))
		return;
	call_output_describe(function);
	written.totals++;
	output_write(&RECORD(
	        call_totals, FUNCTION_NAME_FIELDS(function), .counted = totals->counted,
	        .timed = totals->timed, .missed = totals->missed, .own_ns = totals->own.wall,
	        .total_ns = totals->total.wall, .cpu_ns = totals->total.cpu,
	        .own_objects = totals->own.objects, .objects = totals->total.objects,
	        .own_bytes = totals->own.bytes, .bytes = totals->total.bytes, .thread = thread));
}

void call_output_last(uint32_t thread, const struct usage *usage)
{
	output_write(&RECORD(thread_last, .thread = thread, USAGE_FIELDS(usage)));
}

void call_output_finish(void)
{
	written.flags |= atomic_exchange(&flags, 0);
	written.lost += atomic_exchange(&lost, 0);
	output_write(&RECORD(process_calls, .packets = written.packets, .events = written.events,
	                     .totals = written.totals, .lost = written.lost,
	                     .flags = written.flags));
}

void call_output_forked(void)
{
	flags = 0;
	lost = 0;
}
