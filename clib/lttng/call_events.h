/* The part of gclife_events.h for calls, threads, messages and probes. It is read as often. */
/* clang-format off */
#define EVENT_FIELDS(event) \
	lttng_ust_field_integer(uint32_t, thread, (event).thread) \
	lttng_ust_field_string(tag, (event).tag) \
	IDENTITY_FIELDS

#define USAGE_FIELDS \
	lttng_ust_field_integer(uint64_t, time_ns, usage->wall) \
	lttng_ust_field_integer(uint64_t, cpu_ns, usage->cpu) \
	lttng_ust_field_integer(uint64_t, objects, usage->objects) \
	lttng_ust_field_integer(uint64_t, bytes, usage->bytes)

#define CALL_ARGUMENTS \
	const struct identity *, identity, const struct gclife_call *, call, const struct usage *, usage, const char *, values
#define CALLED ((const struct function *)call->function)

#define MESSAGE_ARGUMENTS \
	const struct identity *, identity, const struct gclife_message *, message, const char *, channel

LTTNG_UST_TRACEPOINT_EVENT(gclife, function,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct function *, function),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, function_id, function->number)
		lttng_ust_field_string(module, function->is.module)
		lttng_ust_field_string(name, function->is.name)
		lttng_ust_field_integer(int32_t, arity, function->is.arity)
		lttng_ust_field_string(parameters, function->is.parameters)
		lttng_ust_field_string(file, function->is.file)
		lttng_ust_field_integer(uint32_t, line, function->is.line)
		lttng_ust_field_string(host, function->host)
		lttng_ust_field_integer_hex(uint64_t, address, (uintptr_t)function->is.address)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, breakpoint,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const char *, action, const char *, kind, const char *, pattern, long, matched),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(action, action)
		lttng_ust_field_string(kind, kind)
		lttng_ust_field_string(pattern, pattern)
		lttng_ust_field_integer(int64_t, matched, matched)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, calls,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, uint32_t, thread, const struct packet *, packet),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, sequence, packet->sequence)
		lttng_ust_field_integer(uint32_t, thread, thread)
		lttng_ust_field_integer(uint32_t, length, packet->length)
		lttng_ust_field_sequence_hex(uint64_t, words, packet->words, uint32_t, (packet->length + 7) / 8)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, call_entry,
	LTTNG_UST_TP_ARGS(CALL_ARGUMENTS),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(function, CALLED->label)
		lttng_ust_field_string(arguments, values)
		lttng_ust_field_integer_hex(uint64_t, caller, (uintptr_t)call->caller)
		lttng_ust_field_integer(uint32_t, function_id, CALLED->number)
		USAGE_FIELDS
		EVENT_FIELDS(call->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, call_exit,
	LTTNG_UST_TP_ARGS(CALL_ARGUMENTS),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(function, CALLED->label)
		lttng_ust_field_string(result, values)
		lttng_ust_field_integer(uint8_t, unwound, call->unwound != 0)
		lttng_ust_field_integer(uint32_t, function_id, CALLED->number)
		USAGE_FIELDS
		EVENT_FIELDS(call->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, meta_call,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct gclife_call *, call, const char *, values),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(function, CALLED->label)
		lttng_ust_field_integer(uint8_t, returned, call->event.point == GCLIFE_ON_RETURN)
		lttng_ust_field_string(values, values)
		lttng_ust_field_integer_hex(uint64_t, caller, (uintptr_t)call->caller)
		lttng_ust_field_integer(uint32_t, function_id, CALLED->number)
		EVENT_FIELDS(call->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, call_totals,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct function *, function, uint32_t, thread, const struct totals *, totals),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(function, function->label)
		lttng_ust_field_integer(uint64_t, counted, totals->counted)
		lttng_ust_field_integer(uint64_t, timed, totals->timed)
		lttng_ust_field_integer(uint64_t, missed, totals->missed)
		lttng_ust_field_integer(uint64_t, own_ns, totals->own.wall)
		lttng_ust_field_integer(uint64_t, total_ns, totals->total.wall)
		lttng_ust_field_integer(uint64_t, cpu_ns, totals->total.cpu)
		lttng_ust_field_integer(uint64_t, own_objects, totals->own.objects)
		lttng_ust_field_integer(uint64_t, objects, totals->total.objects)
		lttng_ust_field_integer(uint64_t, own_bytes, totals->own.bytes)
		lttng_ust_field_integer(uint64_t, bytes, totals->total.bytes)
		lttng_ust_field_integer(uint32_t, function_id, function->number)
		lttng_ust_field_integer(uint32_t, thread, thread)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, process_calls,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct calls_end *, end),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, packets, end->packets)
		lttng_ust_field_integer(uint64_t, events, end->events)
		lttng_ust_field_integer(uint64_t, totals, end->totals)
		lttng_ust_field_integer(uint64_t, lost, end->lost)
		lttng_ust_field_integer_hex(uint32_t, flags, end->flags)
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, thread_last,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, uint32_t, thread, const struct usage *, usage),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, thread, thread)
		USAGE_FIELDS
		IDENTITY_FIELDS))

LTTNG_UST_TRACEPOINT_EVENT(gclife, thread_spawn,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct gclife_thread *, spawn),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, parent, spawn->parent)
		EVENT_FIELDS(spawn->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, thread_exit,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct gclife_event *, event),
	LTTNG_UST_TP_FIELDS(
		EVENT_FIELDS(*event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, message_send,
	LTTNG_UST_TP_ARGS(MESSAGE_ARGUMENTS),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(channel, channel)
		lttng_ust_field_integer_hex(uint64_t, message, message->id)
		EVENT_FIELDS(message->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, message_receive,
	LTTNG_UST_TP_ARGS(MESSAGE_ARGUMENTS),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(channel, channel)
		lttng_ust_field_integer_hex(uint64_t, message, message->id)
		lttng_ust_field_integer(uint32_t, sender, message->sender)
		EVENT_FIELDS(message->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, token,
	LTTNG_UST_TP_ARGS(MESSAGE_ARGUMENTS),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint64_t, label, message->token.label)
		lttng_ust_field_integer(uint64_t, serial, message->token.serial)
		lttng_ust_field_integer(uint8_t, received, message->received != 0)
		lttng_ust_field_string(channel, channel)
		lttng_ust_field_integer_hex(uint64_t, message, message->id)
		EVENT_FIELDS(message->event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, probe,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct gclife_event *, event, const struct gclife_probe *, probe),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(uint32_t, number, probe->number)
		lttng_ust_field_integer(int64_t, i1, probe->integers[0])
		lttng_ust_field_integer(int64_t, i2, probe->integers[1])
		lttng_ust_field_integer(int64_t, i3, probe->integers[2])
		lttng_ust_field_integer(int64_t, i4, probe->integers[3])
		lttng_ust_field_string(s1, probe->strings[0])
		lttng_ust_field_string(s2, probe->strings[1])
		lttng_ust_field_string(s3, probe->strings[2])
		lttng_ust_field_string(s4, probe->strings[3])
		EVENT_FIELDS(*event)))

LTTNG_UST_TRACEPOINT_EVENT(gclife, probe_text,
	LTTNG_UST_TP_ARGS(const struct identity *, identity, const struct gclife_event *, event, const char *, text),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_string(text, text)
		EVENT_FIELDS(*event)))
/* clang-format on */
