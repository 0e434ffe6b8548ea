/*
 * The one table of the trace's events and their fields. docs/trace-format.md says what they mean.
 *
 * The preprocessor derives the rest from this file: struct record (record.h), LTTng's tracepoints,
 * the structures that the reader fills in, and the events that the recorder enables. To add a
 * field, add it at the end of its event's list, as OPTIONAL. Never remove or reorder fields.
 */
#ifndef GCLIFE_EVENT_TABLE_H
#define GCLIFE_EVENT_TABLE_H

enum event_flag {
	/*
	 * Other events cannot be understood without this one. A session that may lose events gives
	 * it a channel of its own, and the ring keeps spare room for it.
	 */
	EVENT_NAMES = 1 << 0,
	EVENT_PLAIN = 1 << 1,  /* It is about one object or one call. The ring does not carry it. */
	EVENT_PACKED = 1 << 2, /* It stands for many plain events. */
	/* The ring notes when the record was written. That time becomes the event's at_ns. */
	EVENT_TIMED = 1 << 3,
	EVENT_UNTIMED = 0,
	EVENT_FLUSHES = 1 << 4,  /* The births and deaths gathered so far are written before it. */
	EVENT_MIRRORED = 1 << 5, /* The recorder copies it to the session of a `gclife top`. */
	EVENT_OF_CALLS = 1 << 6, /* It belongs to the tracing of function calls. */
	EVENT_OF_SNAPSHOTS = 1 << 7, /* It carries a part of a heap snapshot. */
	EVENT_GATHERED = 1 << 8,     /* The record is no event: the packer gathers it into one. */
	EVENT_FROM_OUTSIDE = 1 << 9, /* Only a snapshot from outside has it, so LTTng never does. */
};

/* clang-format off */
/*
 * X(KIND, name, time, flags) for each event of the provider `gclife`. KIND_FIELDS lists its fields.
 * The flag for the time has a column of its own, so that the preprocessor can act on it.
 */
#define GCLIFE_EVENTS(X) \
	X(PROCESS_START,    process_start,   TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(PROCESS_END,      process_end,     TIMED,   EVENT_NAMES | EVENT_FLUSHES) \
	X(RECORDING_END,    recording_end,   TIMED,   EVENT_NAMES) \
	X(MODULE,           module,          TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(STACK,            stack,           TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(PLACE,            place,           TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(SITE,             site,            TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(STACKED_SITES,    stacked_sites,   TIMED,   EVENT_NAMES | EVENT_MIRRORED | EVENT_PACKED) \
	X(HEADER,           header,          TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(NOTE,             note,            TIMED,   EVENT_NAMES | EVENT_MIRRORED) \
	X(THREAD_NAME,      thread_name,     TIMED,   EVENT_MIRRORED) \
	X(COLLECTION,       collection,      TIMED,   EVENT_FLUSHES | EVENT_MIRRORED) \
	X(COLLECTOR,        collector,       TIMED,   0) \
	X(HEAP_GROWTH,      heap_growth,     TIMED,   0) \
	X(SPARSE,           sparse_blocks,   TIMED,   EVENT_FLUSHES) \
	X(LARGE_BLOCK,      large_block,     TIMED,   0) \
	X(HIDDEN_POINTER,   hidden_pointer,  TIMED,   0) \
	X(SWEEP_END,        sweep_end,       TIMED,   EVENT_FLUSHES | EVENT_MIRRORED) \
	X(LIVE_TOTAL,       live_total,      TIMED,   0) \
	X(PAUSE,            pause,           TIMED,   EVENT_MIRRORED) \
	X(FINALIZER_CYCLES, cycles,          TIMED,   EVENT_FLUSHES) \
	X(BACKLOG,          backlog,         TIMED,   EVENT_FLUSHES) \
	X(MEMORY,           memory,          TIMED,   0) \
	X(ROOTS,            roots,           TIMED,   0) \
	X(ROOT_RANGE,       root_range,      TIMED,   0) \
	X(STACK_GROUP,      stack_group,     TIMED,   0) \
	X(FALSE_POINTERS,   false_pointers,  TIMED,   EVENT_FLUSHES) \
	X(LOCK_WAIT,        lock_wait,       TIMED,   0) \
	X(DISABLED,         disabled,        TIMED,   0) \
	X(PACKED,           packed,          TIMED,   EVENT_PACKED) \
	X(HEAP,             heap,            TIMED,   EVENT_OF_SNAPSHOTS | EVENT_FLUSHES) \
	X(PEAK,             peak,            TIMED,   EVENT_OF_SNAPSHOTS | EVENT_FLUSHES) \
	X(FOUND,            found,           TIMED,   EVENT_FROM_OUTSIDE) \
	X(SURVEY,           survey,          TIMED,   EVENT_FROM_OUTSIDE) \
	X(INSTANCE,         object_instance, UNTIMED, EVENT_PLAIN) \
	X(DESTROY,          object_destroy,  UNTIMED, EVENT_PLAIN) \
	X(RESIZE,           object_resize,   UNTIMED, EVENT_PLAIN) \
	X(FUNCTION,         function,        TIMED,   EVENT_OF_CALLS | EVENT_NAMES) \
	X(BREAKPOINT,       breakpoint,      TIMED,   EVENT_OF_CALLS | EVENT_NAMES) \
	X(CALLS,            calls,           TIMED,   EVENT_OF_CALLS | EVENT_PACKED) \
	X(CALL_ENTRY,       call_entry,      UNTIMED, EVENT_PLAIN | EVENT_OF_CALLS) \
	X(CALL_EXIT,        call_exit,       UNTIMED, EVENT_PLAIN | EVENT_OF_CALLS) \
	X(META_CALL,        meta_call,       TIMED,   EVENT_OF_CALLS) \
	X(CALL_TOTALS,      call_totals,     TIMED,   EVENT_OF_CALLS) \
	X(PROCESS_CALLS,    process_calls,   TIMED,   EVENT_OF_CALLS | EVENT_NAMES) \
	X(THREAD_LAST,      thread_last,     TIMED,   EVENT_OF_CALLS) \
	X(THREAD_SPAWN,     thread_spawn,    TIMED,   EVENT_OF_CALLS) \
	X(THREAD_EXIT,      thread_exit,     TIMED,   EVENT_OF_CALLS) \
	X(MESSAGE_SEND,     message_send,    TIMED,   EVENT_OF_CALLS) \
	X(MESSAGE_RECEIVE,  message_receive, TIMED,   EVENT_OF_CALLS) \
	X(TOKEN,            token,           TIMED,   EVENT_OF_CALLS) \
	X(PROBE,            probe,           TIMED,   EVENT_OF_CALLS) \
	X(PROBE_TEXT,       probe_text,      TIMED,   EVENT_OF_CALLS)

/* The two events of the provider `Nit_Compiler`, which Nit's own --trace option defines. */
#define NIT_EVENTS(X) \
	X(NIT_INSTANCE,     Object_Instance, UNTIMED, EVENT_PLAIN) \
	X(NIT_DESTROY,      Object_Destroy,  UNTIMED, EVENT_PLAIN)

/* The records that the packer gathers into `packed` events. `flush` ends the current packet. */
#define GATHERED_RECORDS(X) \
	X(BIRTHS,           births,          UNTIMED, EVENT_GATHERED | EVENT_MIRRORED) \
	X(DIED,             died,            TIMED,   EVENT_GATHERED | EVENT_MIRRORED) \
	X(FREED,            freed,           UNTIMED, EVENT_GATHERED | EVENT_MIRRORED) \
	X(RESIZED,          resized,         UNTIMED, EVENT_GATHERED | EVENT_MIRRORED) \
	X(FLUSH,            flush,           UNTIMED, EVENT_GATHERED | EVENT_MIRRORED)

/*
 * Each list has an event's fields in the order of the trace, and takes a macro for each sort:
 *
 *   N(type, name, presence)  A number. The type is u, i or x (unsigned, signed, or shown in
 *                            hexadecimal) and a width in bits, or `cause` for an enum wire_cause.
 *   T(name, presence)        A text.
 *   W(name, presence)        The record's bytes, as an array of 64-bit words.
 *   P(name)                  A packet: the field `length`, in bytes, and then the bytes as with W.
 *                            They are words because babeltrace2 builds an object for each element.
 *   U(name)                  A number that is in the record, but is not written to the trace.
 *
 * The presence is OPTIONAL if older traces lack the field, and otherwise REQUIRED. After these
 * fields, each event of `gclife` has `process`, and each that is TIMED has `at_ns`.
 */
#define PROCESS_START_FIELDS(N, T, W, P, U) \
	N(u32, version, REQUIRED) N(i32, pid, REQUIRED) T(program, REQUIRED) T(deaths, REQUIRED) \
	N(u64, sample, REQUIRED) N(u64, first_id, REQUIRED) N(x32, flags, REQUIRED) \
	N(x64, recorder, OPTIONAL)
#define PROCESS_END_FIELDS(N, T, W, P, U) \
	N(u64, born, REQUIRED) N(u64, gone, REQUIRED) N(u64, lost, REQUIRED) \
	N(x32, flags, REQUIRED) N(x64, check, OPTIONAL)
#define RECORDING_END_FIELDS(N, T, W, P, U) \
	N(u64, born, REQUIRED) N(u64, gone, REQUIRED) N(x32, flags, REQUIRED)
#define MODULE_FIELDS(N, T, W, P, U) \
	T(path, REQUIRED) T(build_id, REQUIRED) N(x64, start, REQUIRED) N(x64, end, REQUIRED) \
	N(x64, bias, REQUIRED) N(x64, digest, OPTIONAL)
#define STACK_FIELDS(N, T, W, P, U) \
	N(u32, stack_id, REQUIRED) N(u8, truncated, REQUIRED) W(frames, REQUIRED)
#define PLACE_FIELDS(N, T, W, P, U) \
	N(u32, place_id, REQUIRED) T(function, REQUIRED) T(file, REQUIRED) N(u32, line, REQUIRED) \
	N(u8, library, REQUIRED)
#define SITE_FIELDS(N, T, W, P, U) \
	N(u32, site_id, REQUIRED) T(type, REQUIRED) T(file, REQUIRED) N(u32, line, REQUIRED) \
	T(function, REQUIRED) T(host, REQUIRED) N(x64, caller, REQUIRED) \
	N(u32, stack_id, REQUIRED) N(u64, usual_size, REQUIRED) T(inner, OPTIONAL) \
	T(inner_function, OPTIONAL) W(callers, OPTIONAL) N(u8, scanned, OPTIONAL) \
	T(source, OPTIONAL) T(type_source, OPTIONAL)
#define STACKED_SITES_FIELDS(N, T, W, P, U) P(words)
#define HEADER_FIELDS(N, T, W, P, U) \
	N(u32, site_id, REQUIRED) N(x64, word, REQUIRED) T(class_name, REQUIRED)
#define NOTE_FIELDS(N, T, W, P, U) T(text, REQUIRED)
#define THREAD_NAME_FIELDS(N, T, W, P, U) N(u32, thread, REQUIRED) T(name, REQUIRED)

#define COLLECTION_FIELDS(N, T, W, P, U) \
	N(u64, number, REQUIRED) N(u64, start_ns, REQUIRED) N(u64, pause_ns, REQUIRED) \
	N(u64, duration_ns, REQUIRED) N(u64, heap_size, REQUIRED) N(u64, free_bytes, REQUIRED) \
	N(u8, census, REQUIRED) N(u8, partial, OPTIONAL) N(u64, last_stop_ns, OPTIONAL) \
	N(u64, last_pause_ns, OPTIONAL)
#define COLLECTOR_FIELDS(N, T, W, P, U) \
	N(u64, allocated, REQUIRED) N(u64, freed, REQUIRED) N(u64, scanned_bytes, REQUIRED) \
	N(u64, atomic_bytes, REQUIRED) N(u64, root_bytes, REQUIRED) \
	N(u64, unmapped_bytes, REQUIRED) N(u64, free_before, REQUIRED) N(u64, divisor, REQUIRED) \
	N(u64, requested_heap, REQUIRED) N(u64, initial_heap, REQUIRED) \
	N(u64, maximum_heap, REQUIRED) N(u32, thread, REQUIRED) N(x32, flags, REQUIRED) \
	N(u64, own_maximum, OPTIONAL) N(u64, black_listed_bytes, OPTIONAL)
#define HEAP_GROWTH_FIELDS(N, T, W, P, U) \
	N(u64, heap_size, REQUIRED) N(u64, allocated, REQUIRED) N(u64, freed, REQUIRED) \
	N(x32, flags, REQUIRED)
#define SPARSE_FIELDS(N, T, W, P, U) N(u64, number, REQUIRED) W(words, REQUIRED)
#define LARGE_BLOCK_FIELDS(N, T, W, P, U) N(u32, site_id, REQUIRED) N(u64, size, REQUIRED)
#define HIDDEN_POINTER_FIELDS(N, T, W, P, U) \
	N(u32, site_id, REQUIRED) N(u64, objects, REQUIRED) N(u64, bytes, REQUIRED) \
	N(u8, place, REQUIRED) N(x64, where, REQUIRED) N(u64, offset, REQUIRED)
#define SWEEP_END_FIELDS(N, T, W, P, U) N(u64, number, REQUIRED)
#define LIVE_TOTAL_FIELDS(N, T, W, P, U) N(u64, number, REQUIRED) N(u64, bytes, REQUIRED)
#define PAUSE_FIELDS(N, T, W, P, U) N(u64, start_ns, REQUIRED) N(u64, pause_ns, REQUIRED)
#define FINALIZER_CYCLES_FIELDS(N, T, W, P, U) N(u64, search, REQUIRED) W(words, REQUIRED)
#define BACKLOG_FIELDS(N, T, W, P, U) N(u64, time_ns, REQUIRED) N(u64, weight, REQUIRED) W(words, REQUIRED)
#define MEMORY_FIELDS(N, T, W, P, U) \
	N(u64, time_ns, REQUIRED) N(u64, heap_bytes, REQUIRED) N(u64, malloc_bytes, REQUIRED) \
	N(u64, stack_bytes, REQUIRED) N(u64, static_bytes, REQUIRED) N(u64, file_bytes, REQUIRED) \
	N(u64, gclife_bytes, REQUIRED) N(u64, other_bytes, REQUIRED) N(u64, peak_bytes, REQUIRED) \
	N(u64, earlier_peak_bytes, REQUIRED) N(u32, descriptors, REQUIRED) N(u32, stacks, REQUIRED) \
	N(u64, reachable_bytes, REQUIRED) N(x32, flags, REQUIRED)

#define ROOTS_FIELDS(N, T, W, P, U) \
	N(u64, static_bytes, REQUIRED) N(u64, registered_bytes, REQUIRED) \
	N(u64, pushed_bytes, REQUIRED) N(u64, threads, REQUIRED) N(u64, thread_bytes, REQUIRED) \
	N(u64, fibers, REQUIRED) N(u64, fiber_bytes, REQUIRED) N(u64, inventory, REQUIRED)
#define ROOT_RANGE_FIELDS(N, T, W, P, U) \
	N(u64, inventory, REQUIRED) N(u8, kind, REQUIRED) N(x64, start, REQUIRED) \
	N(u64, size, REQUIRED) N(u64, pointers, REQUIRED) W(frames, REQUIRED)
#define STACK_GROUP_FIELDS(N, T, W, P, U) \
	N(u64, inventory, REQUIRED) N(u8, fibers, REQUIRED) N(u64, stacks, REQUIRED) \
	N(u64, bytes, REQUIRED) N(u64, page_bytes, REQUIRED) N(u32, start_depth, REQUIRED) \
	W(frames, REQUIRED)
#define FALSE_POINTERS_FIELDS(N, T, W, P, U) N(u64, pointers, REQUIRED) W(words, REQUIRED)
#define LOCK_WAIT_FIELDS(N, T, W, P, U) \
	N(u32, place, REQUIRED) N(u64, waits, REQUIRED) N(u64, wait_ns, REQUIRED) \
	N(u64, stalled_ns, REQUIRED) N(x64, entry, REQUIRED) N(u8, has_site, REQUIRED) \
	N(u32, site_id, REQUIRED) N(u64, size, REQUIRED) W(frames, REQUIRED)
#define DISABLED_FIELDS(N, T, W, P, U) \
	N(u64, start_ns, REQUIRED) N(u64, duration_ns, REQUIRED) N(u64, allocated, REQUIRED) \
	N(u64, heap_before, REQUIRED) N(u64, heap_after, REQUIRED) N(u8, means, REQUIRED) \
	W(frames, REQUIRED)

#define PACKED_FIELDS(N, T, W, P, U) N(u64, sequence, REQUIRED) N(u64, first_id, REQUIRED) P(words)
/* The recorder chooses by `marked_bytes` which peaks to keep. */
#define HEAP_FIELDS(N, T, W, P, U) \
	N(u64, snapshot, REQUIRED) N(u64, sequence, REQUIRED) P(words) U(marked_bytes)
#define PEAK_FIELDS HEAP_FIELDS
#define FOUND_FIELDS(N, T, W, P, U) \
	N(u32, type_id, REQUIRED) T(type, REQUIRED) T(host, REQUIRED) N(u64, objects, REQUIRED) \
	N(u64, bytes, REQUIRED) N(u8, scanned, REQUIRED) N(u8, named, REQUIRED)
#define SURVEY_FIELDS(N, T, W, P, U) \
	N(u64, objects, REQUIRED) N(u64, pause_ns, REQUIRED) N(u64, heap_size, REQUIRED) \
	N(u64, unmapped_bytes, REQUIRED) N(u64, live_bytes, REQUIRED) \
	N(u64, libgc_bytes, REQUIRED) N(u64, garbage_bytes, REQUIRED) N(x32, flags, REQUIRED) \
	N(u8, counts, REQUIRED)

#define RESIZE_FIELDS(N, T, W, P, U) \
	T(object_class, REQUIRED) N(u64, object_id, REQUIRED) N(u64, size, REQUIRED) \
	T(site, REQUIRED) N(u32, site_id, REQUIRED)
#define INSTANCE_FIELDS(N, T, W, P, U) \
	RESIZE_FIELDS(N, T, W, P, U) N(u32, thread, REQUIRED) T(tag, OPTIONAL)
#define DESTROY_FIELDS(N, T, W, P, U) RESIZE_FIELDS(N, T, W, P, U) N(cause, cause, REQUIRED)

/* Several events of calls share these. A trace that the plugin has converted lacks the tag. */
#define THREAD_AND_TAG(N, T) N(u32, thread, REQUIRED) T(tag, OPTIONAL)
#define THREAD_USAGE(N) \
	N(u64, time_ns, REQUIRED) N(u64, cpu_ns, REQUIRED) N(u64, objects, REQUIRED) \
	N(u64, bytes, REQUIRED)

#define FUNCTION_FIELDS(N, T, W, P, U) \
	N(u32, function_id, REQUIRED) T(module, REQUIRED) T(name, REQUIRED) \
	N(i32, arity, REQUIRED) T(parameters, REQUIRED) T(file, REQUIRED) N(u32, line, REQUIRED) \
	T(host, REQUIRED) N(x64, address, REQUIRED) T(source, OPTIONAL)
#define BREAKPOINT_FIELDS(N, T, W, P, U) \
	T(action, REQUIRED) T(kind, REQUIRED) T(pattern, REQUIRED) N(i64, matched, REQUIRED)
#define CALLS_FIELDS(N, T, W, P, U) N(u64, sequence, REQUIRED) N(u32, thread, REQUIRED) P(words)
#define CALL_ENTRY_FIELDS(N, T, W, P, U) \
	T(function, REQUIRED) T(arguments, REQUIRED) N(x64, caller, REQUIRED) \
	N(u32, function_id, REQUIRED) THREAD_USAGE(N) THREAD_AND_TAG(N, T)
#define CALL_EXIT_FIELDS(N, T, W, P, U) \
	T(function, REQUIRED) T(result, REQUIRED) N(u8, unwound, REQUIRED) \
	N(u32, function_id, REQUIRED) THREAD_USAGE(N) THREAD_AND_TAG(N, T)
#define META_CALL_FIELDS(N, T, W, P, U) \
	T(function, REQUIRED) N(u8, returned, REQUIRED) T(values, REQUIRED) \
	N(x64, caller, REQUIRED) N(u32, function_id, REQUIRED) THREAD_AND_TAG(N, T)
#define CALL_TOTALS_FIELDS(N, T, W, P, U) \
	T(function, REQUIRED) N(u64, counted, REQUIRED) N(u64, timed, REQUIRED) \
	N(u64, missed, REQUIRED) N(u64, own_ns, REQUIRED) N(u64, total_ns, REQUIRED) \
	N(u64, cpu_ns, REQUIRED) N(u64, own_objects, REQUIRED) N(u64, objects, REQUIRED) \
	N(u64, own_bytes, REQUIRED) N(u64, bytes, REQUIRED) N(u32, function_id, REQUIRED) \
	N(u32, thread, REQUIRED)
#define PROCESS_CALLS_FIELDS(N, T, W, P, U) \
	N(u64, packets, REQUIRED) N(u64, events, REQUIRED) N(u64, totals, REQUIRED) \
	N(u64, lost, REQUIRED) N(x32, flags, REQUIRED)
#define THREAD_LAST_FIELDS(N, T, W, P, U) N(u32, thread, REQUIRED) THREAD_USAGE(N)
#define THREAD_SPAWN_FIELDS(N, T, W, P, U) N(u32, parent, REQUIRED) THREAD_AND_TAG(N, T)
#define THREAD_EXIT_FIELDS(N, T, W, P, U) THREAD_AND_TAG(N, T)
#define MESSAGE_SEND_FIELDS(N, T, W, P, U) \
	T(channel, REQUIRED) N(x64, message, REQUIRED) THREAD_AND_TAG(N, T)
#define MESSAGE_RECEIVE_FIELDS(N, T, W, P, U) \
	T(channel, REQUIRED) N(x64, message, REQUIRED) N(u32, sender, REQUIRED) THREAD_AND_TAG(N, T)
#define TOKEN_FIELDS(N, T, W, P, U) \
	N(u64, label, REQUIRED) N(u64, serial, REQUIRED) N(u8, received, REQUIRED) \
	T(channel, REQUIRED) N(x64, message, REQUIRED) THREAD_AND_TAG(N, T)
#define PROBE_FIELDS(N, T, W, P, U) \
	N(u32, number, REQUIRED) N(i64, i1, REQUIRED) N(i64, i2, REQUIRED) N(i64, i3, REQUIRED) \
	N(i64, i4, REQUIRED) T(s1, REQUIRED) T(s2, REQUIRED) T(s3, REQUIRED) T(s4, REQUIRED) \
	THREAD_AND_TAG(N, T)
#define PROBE_TEXT_FIELDS(N, T, W, P, U) T(text, REQUIRED) THREAD_AND_TAG(N, T)

#define NIT_INSTANCE_FIELDS(N, T, W, P, U) T(object_class, REQUIRED) N(u64, object_id, REQUIRED)
#define NIT_DESTROY_FIELDS NIT_INSTANCE_FIELDS

/* The bytes of `births` come from births_put(). */
#define BIRTHS_FIELDS(N, T, W, P, U) U(first_id) U(count) U(thread) U(time) T(tag, REQUIRED)
/* The bytes of `died` and `freed` are pairs of words: a first id, and a count of objects. */
#define DIED_FIELDS(N, T, W, P, U)
#define FREED_FIELDS(N, T, W, P, U) U(time)
#define RESIZED_FIELDS(N, T, W, P, U) U(id) U(size)
#define FLUSH_FIELDS(N, T, W, P, U)
/* clang-format on */

/* Pass this for a sort of field that the expansion leaves out. */
#define NO_FIELD(...)

#endif
