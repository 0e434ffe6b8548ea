/*
 * The interface through which a program controls its own tracing: breakpoints, tracers, tags,
 * messages and probes. See gclife-trace(3).
 *
 * Each function is also a macro. In a program that runs without libgclife, the macro does nothing
 * and evaluates no argument, so the same source builds with and without --trace.
 *
 * New releases only add fields at the ends of structures. Times are nanoseconds of CLOCK_MONOTONIC,
 * and threads are identified by their kernel ids.
 */
#ifndef GCLIFE_TRACE_H
#define GCLIFE_TRACE_H

#include "gclife-import.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifdef GCLIFE_RUNTIME
#define GCLIFE_API __attribute__((__visibility__("default")))
#else
#define GCLIFE_API GCLIFE_IMPORT
#endif

/* Breakpoints */

enum gclife_kind {
	GCLIFE_COUNT = 1,
	GCLIFE_TIME = 2,
	GCLIFE_TRACE = 4,
	GCLIFE_META = 8,
	GCLIFE_DEBUG = 16,
	GCLIFE_ALL_KINDS = 31
};

/* The errors that a function returns in place of a count. */
enum gclife_error {
	GCLIFE_MALFORMED = -1,
	GCLIFE_NO_ROOM = -2,
	GCLIFE_NO_TRACER = -3,
	GCLIFE_BUSY =
	        /*
	         * The caller is a signal handler that interrupted gclife, or runs within a
	         * collection.
	         */
	-4
};

/*
 * Valid until the process ends. For code built with -finstrument-functions, only `address` is set.
 */
struct gclife_function {
	const char *module, *name;
	const char *parameters; /* their names, with commas between */
	const char *file;
	unsigned line;
	int arity;
	const void *address;
};

struct gclife_reading {
	const struct gclife_function *function;
	unsigned kinds, paused;
	uint32_t thread; /* 0 for the sum over all threads, including those that have ended */
	uint64_t counted, timed;
	uint64_t own_ns, total_ns, cpu_ns;
};

/* These return the number of functions that matched, or an enum gclife_error. */
GCLIFE_API long gclife_set(unsigned kinds, const char *pattern);
GCLIFE_API long gclife_clear(unsigned kinds, const char *pattern);
GCLIFE_API long gclife_pause(unsigned kinds, const char *pattern);
GCLIFE_API long gclife_restart(unsigned kinds, const char *pattern);
GCLIFE_API long gclife_read(const char *pattern,
                            void (*each)(void *data, const struct gclife_reading *reading),
                            void *data);
/* Returns a message that says what is wrong with a pattern, or null if it is valid. */
GCLIFE_API const char *gclife_pattern_error(const char *pattern);
/* Turns GCLIFE_TRACE on or off for one thread. Thread 0 means all threads, present and future. */
GCLIFE_API long gclife_trace_thread(uint32_t thread, int on);

/* Events */

enum gclife_point {
	GCLIFE_ON_CALL,
	GCLIFE_ON_RETURN,
	GCLIFE_ON_SPAWN,
	GCLIFE_ON_EXIT,
	GCLIFE_ON_SEND,
	GCLIFE_ON_RECEIVE,
	GCLIFE_ON_COLLECTION,
	GCLIFE_ON_TOKEN,
	GCLIFE_ON_PROBE
};

enum gclife_is {
	GCLIFE_IS_OPAQUE,
	GCLIFE_IS_SIGNED,
	GCLIFE_IS_UNSIGNED,
	GCLIFE_IS_REAL,
	GCLIFE_IS_POINTER
};

struct gclife_value {
	enum gclife_is is;
	union {
		int64_t integer;
		uint64_t natural; /* also holds a pointer */
		double real;
	} as;
};

/* Every event begins with this. An event and its strings are valid until the callback returns. */
struct gclife_event {
	enum gclife_point point;
	uint32_t thread;
	uint64_t time;
	const char *tag;
};

struct gclife_call {
	struct gclife_event event;
	const struct gclife_function *function;
	enum gclife_kind kind;
	int unwound;        /* the call ended without returning, as by longjmp */
	const void *caller; /* null unless the pattern asks for it */
	/* The arguments or the result, if the pattern asks for them. */
	const struct gclife_value *values;
	size_t value_count;
};

struct gclife_thread {
	struct gclife_event event;
	uint32_t parent; /* for a spawn: the thread that created this one */
};

struct gclife_token {
	uint64_t label; /* 0 for none */
	uint64_t serial;
};

struct gclife_message {
	struct gclife_event event;
	const char *channel;
	uint64_t id; /* the same for the send and the receive */
	uint32_t sender;
	int received;
	struct gclife_token token;
};

struct gclife_collection {
	struct gclife_event event;
	uint64_t pause_ns, duration_ns, heap_size, free_bytes;
};

struct gclife_probe {
	uint32_t number;
	int64_t integers[4];
	const char *strings[4]; /* may be null */
};

struct gclife_fired {
	struct gclife_event event;
	const struct gclife_probe *probe; /* either this or `text` is null */
	const char *text;
};

/* Tracers */

enum gclife_answer { GCLIFE_ANSWER_TRACE, GCLIFE_ANSWER_DISCARD, GCLIFE_ANSWER_REMOVE };

/* Any callback may be null. Callbacks run in the thread of the event, and must return normally. */
struct gclife_tracer {
	size_t struct_size;
	const char *name; /* for "to NAME" in a pattern */
	int named_only;   /* if set, it gets only the calls of patterns that name it */
	void *data;
	/* Asked before each event except a return, which goes to the tracers that took the call. */
	enum gclife_answer (*enabled)(void *data, enum gclife_point point, uint32_t thread);
	void (*call)(void *data, const struct gclife_call *call);
	void (*thread)(void *data, const struct gclife_thread *thread);
	void (*message)(void *data, const struct gclife_message *message);
	void (*collection)(void *data, const struct gclife_collection *collection);
	void (*token)(void *data, const struct gclife_message *message);
	void (*probe)(void *data, const struct gclife_fired *fired);
};

/* Returns 1 or an enum gclife_error. The structure is copied; its address identifies the tracer. */
GCLIFE_API long gclife_add_tracer(const struct gclife_tracer *tracer);
/* Unless it is called from a callback, this waits until no thread is running the tracer's code. */
GCLIFE_API void gclife_remove_tracer(const struct gclife_tracer *tracer);
/*
 * Makes GCLIFE_DEBUG call a handler instead of waiting for a debugger. Null restores the waiting.
 */
GCLIFE_API void gclife_on_debug(void (*handler)(const struct gclife_call *call));

/* Tags and messages */

struct gclife_tag_state {
	char text[256];
	unsigned char spreads, was_received, reserved[6];
};

/* Sets this thread's tag, cut to 255 bytes. `before`, if not null, receives the previous state. */
GCLIFE_API void gclife_put_tag(const char *text, struct gclife_tag_state *before);
GCLIFE_API const char *gclife_tag(void);
/* Sets whether the tag travels with this thread's messages. By default it does. */
GCLIFE_API void gclife_spread_tag(int spreads, struct gclife_tag_state *before);
GCLIFE_API void gclife_restore_tag(const struct gclife_tag_state *state);

/* Send an envelope with each message. It has a fixed size and no pointers, so it may be copied. */
struct gclife_envelope {
	uint64_t id;
	uint32_t sender, reserved;
	struct gclife_token token;
	char tag[256];
};

GCLIFE_API void gclife_send(struct gclife_envelope *envelope, const char *channel);
GCLIFE_API void gclife_receive(const struct gclife_envelope *envelope, const char *channel);
/* Starts a sequential trace in this thread. The label 0 takes the thread out of its trace. */
GCLIFE_API void gclife_put_token(uint64_t label);
GCLIFE_API void gclife_get_token(struct gclife_token *token);

/* Probes */

GCLIFE_API int gclife_listening(void);
GCLIFE_API void gclife_fire(const struct gclife_probe *probe);
GCLIFE_API void gclife_print(const char *text);
GCLIFE_API void gclife_printf(const char *format, ...)
        __attribute__((__format__(__printf__, 1, 2)));

#ifndef GCLIFE_RUNTIME
#define GCLIFE_ELSE(otherwise, function, ...)                                                      \
	(GCLIFE_HAS(function) ? (function)(__VA_ARGS__) : otherwise)
#define gclife_set(...) GCLIFE_ELSE(0, gclife_set, __VA_ARGS__)
#define gclife_clear(...) GCLIFE_ELSE(0, gclife_clear, __VA_ARGS__)
#define gclife_pause(...) GCLIFE_ELSE(0, gclife_pause, __VA_ARGS__)
#define gclife_restart(...) GCLIFE_ELSE(0, gclife_restart, __VA_ARGS__)
#define gclife_read(...) GCLIFE_ELSE(0, gclife_read, __VA_ARGS__)
#define gclife_pattern_error(...) GCLIFE_ELSE(NULL, gclife_pattern_error, __VA_ARGS__)
#define gclife_trace_thread(...) GCLIFE_ELSE(0, gclife_trace_thread, __VA_ARGS__)
#define gclife_add_tracer(...) GCLIFE_ELSE(0, gclife_add_tracer, __VA_ARGS__)
#define gclife_remove_tracer(...) GCLIFE_ELSE((void)0, gclife_remove_tracer, __VA_ARGS__)
#define gclife_on_debug(...) GCLIFE_ELSE((void)0, gclife_on_debug, __VA_ARGS__)
#define gclife_put_tag(...) GCLIFE_ELSE((void)0, gclife_put_tag, __VA_ARGS__)
#define gclife_tag() (GCLIFE_HAS(gclife_tag) ? (gclife_tag)() : "")
#define gclife_spread_tag(...) GCLIFE_ELSE((void)0, gclife_spread_tag, __VA_ARGS__)
#define gclife_restore_tag(...) GCLIFE_ELSE((void)0, gclife_restore_tag, __VA_ARGS__)
#define gclife_send(...) GCLIFE_ELSE((void)0, gclife_send, __VA_ARGS__)
#define gclife_receive(...) GCLIFE_ELSE((void)0, gclife_receive, __VA_ARGS__)
#define gclife_put_token(...) GCLIFE_ELSE((void)0, gclife_put_token, __VA_ARGS__)
#define gclife_get_token(...) GCLIFE_ELSE((void)0, gclife_get_token, __VA_ARGS__)
#define gclife_listening() (GCLIFE_HAS(gclife_listening) ? (gclife_listening)() : 0)
#define gclife_fire(...) GCLIFE_ELSE((void)0, gclife_fire, __VA_ARGS__)
#define gclife_print(...) GCLIFE_ELSE((void)0, gclife_print, __VA_ARGS__)
#define gclife_printf(...) GCLIFE_ELSE((void)0, gclife_printf, __VA_ARGS__)
/* gclife_probe(7, .integers = {size, count}, .strings = {name}) */
#define gclife_probe(...) gclife_fire(&(const struct gclife_probe){.number = __VA_ARGS__})
#endif

#ifdef __cplusplus
}
#endif

#endif
