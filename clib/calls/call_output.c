#include "call_output.h"

#include "base/environment.h"
#include "rule.h"
#include "trace/modules.h"
#include "trace/ticker.h"
#include "values.h"

/* LTTng drops an event that is larger than one of its buffers. */
enum { TEXT_MAX = 1023 };

static _Atomic uint32_t flags;
static _Atomic uint64_t lost;
static bool only_packed, only_plain;
static uint32_t epoch;

/* How many of each, for the reader to check. */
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
	if (self.in_callback)
		return;
	call_output_note(cause);
	lost++;
}

void call_output_packet(uint32_t thread, const uint8_t *bytes, uint32_t length)
{
	static uint64_t words[RECORD_BYTES / sizeof(uint64_t)];
	memset(mempcpy(words, bytes, length), 0, -(size_t)length % sizeof *words);
	output_write(&(struct record){
	        RECORD_CALLS, length, {written.packets++, thread}, .bytes = words});
}

void call_output_breakpoint(const char *action, unsigned kinds, const char *pattern, long matched)
{
	for (unsigned kind = 0; kind < KIND_COUNT; kind++)
		if (kinds >> kind & 1)
			output_write(
			        &(struct record){RECORD_BREAKPOINT, .numbers = {(uint64_t)matched},
			                         .texts = {action, kind_names[kind], pattern}});
}

bool call_output_open(void)
{
	if (!upcalls.open_output())
		return false;
	if (function_count) /* their figures and packets wait in the threads */
		ticker_start();
	if (epoch == output_epoch())
		return true;
	epoch = output_epoch();
	written = (__typeof__(written)){0};
	for (uint32_t i = 0; i < rules_count(); i++)
		call_output_breakpoint("set", rules[i]->set, rules[i]->text, rules[i]->matched);
	/* An empty packet tells a reader that sees both kinds which one to count. */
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
	output_write(&(struct record){RECORD_FUNCTION,
	                              .numbers = {function->number, (uint64_t)is->arity, is->line,
	                                          (uintptr_t)is->address},
	                              .texts = {is->module, is->name, is->parameters, is->file,
	                                        function->host, function->source}});
	function->described = output_epoch();
}

void call_output_call(const struct gclife_call *call, const struct usage *usage)
{
	struct function *function = functions[((const struct function *)call->function)->number];
	const bool returns = call->event.point == GCLIFE_ON_RETURN;
	call_output_describe(function);
	if (call->caller)
		module_of(call->caller);
	written.events += call->kind == GCLIFE_TRACE;
	output_write(&(struct record){
	        call->kind == GCLIFE_META ? RECORD_META_CALL
	        : returns                 ? RECORD_CALL_EXIT
	                                  : RECORD_CALL_ENTRY,
	        .numbers = {call->event.thread, function->number, (uintptr_t)call->caller,
	                    call->unwound != 0, usage->wall, usage->cpu, usage->objects,
	                    usage->bytes, returns},
	        .texts = {call->event.tag, function->label,
	                  values_format(call->values, call->value_count).text}});
}

/* The copies are not on the stack, which may be small. */
static void put_text(struct record *record, size_t index, const char *text)
{
	static char copies[RECORD_TEXTS][TEXT_MAX + 1];
	const bool fits = !text || strnlen(text, TEXT_MAX + 1) <= TEXT_MAX;
	if (!fits)
		(void)stpcpy(mempcpy(copies[index], text,
		                     utf8_length_within(text, TEXT_MAX - strlen("..."))),
		             "...");
	record->texts[index] = fits ? text : copies[index];
}

static void put_message(struct record *record, const struct gclife_message *message)
{
	const uint64_t numbers[] = {message->id, message->sender, message->token.label,
	                            message->token.serial, message->received != 0};
	record->kind = message->event.point == GCLIFE_ON_TOKEN ? RECORD_TOKEN
	               : message->received                     ? RECORD_MESSAGE_RECEIVE
	                                                       : RECORD_MESSAGE_SEND;
	memcpy(record->numbers + 1, numbers, sizeof numbers);
	put_text(record, 1, message->channel);
}

static void put_probe(struct record *record, const struct gclife_fired *fired)
{
	const struct gclife_probe *probe = fired->probe;
	record->kind = probe ? RECORD_PROBE : RECORD_PROBE_TEXT;
	record->numbers[1] = probe ? probe->number : 0;
	put_text(record, 1, fired->text);
	for (size_t i = 0; probe && i < 4; i++) {
		record->numbers[2 + i] = (uint64_t)probe->integers[i];
		put_text(record, 1 + i, probe->strings[i]);
	}
}

void call_output_event(const struct gclife_event *event)
{
	const void *whole = event;
	struct record record = {RECORD_THREAD_EXIT, .numbers = {event->thread},
	                        .texts = {event->tag}};
	if (event->point == GCLIFE_ON_SPAWN) {
		record.kind = RECORD_THREAD_SPAWN;
		record.numbers[1] = ((const struct gclife_thread *)whole)->parent;
	} else if (event->point == GCLIFE_ON_PROBE) {
		put_probe(&record, whole);
	} else if (event->point != GCLIFE_ON_EXIT) {
		put_message(&record, whole);
	}
	output_write(&record);
}

void call_output_totals(struct function *function, uint32_t thread, const struct totals *totals)
{
	if (!*provider_switch(RECORD_CALL_TOTALS))
		return;
	call_output_describe(function);
	written.totals++;
	output_write(&(struct record){RECORD_CALL_TOTALS,
	                              .numbers = {thread, function->number, totals->counted,
	                                          totals->timed, totals->missed, totals->own.wall,
	                                          totals->total.wall, totals->total.cpu,
	                                          totals->own.objects, totals->total.objects,
	                                          totals->own.bytes, totals->total.bytes},
	                              .texts = {function->label}});
}

void call_output_last(uint32_t thread, const struct usage *usage)
{
	output_write(
	        &(struct record){RECORD_THREAD_LAST, .numbers = {thread, usage->wall, usage->cpu,
	                                                         usage->objects, usage->bytes}});
}

void call_output_finish(void)
{
	written.flags |= atomic_exchange(&flags, 0);
	written.lost += atomic_exchange(&lost, 0);
	output_write(&(struct record){RECORD_PROCESS_CALLS,
	                              .numbers = {written.packets, written.events, written.totals,
	                                          written.lost, written.flags}});
}

void call_output_forked(void)
{
	flags = 0;
	lost = 0;
}
