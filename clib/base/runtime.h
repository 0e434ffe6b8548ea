/*
 * The vocabulary of the runtime. docs/architecture.md follows an object through it.
 *
 * Locks, outermost first: the control lock, libgc's own lock, the records lock. A function that
 * needs one says so. Nothing calls into libgc's locking functions under the records lock.
 */
#ifndef GCLIFE_RUNTIME_H
#define GCLIFE_RUNTIME_H

#define GCLIFE_RUNTIME
#include "gclife.h"
#include "processor/processor.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#define EXPORT __attribute__((visibility("default")))
#define HIDDEN __attribute__((visibility("hidden"))) /* spares a load through the GOT */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define PEEK(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define POKE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)
#define CALLER __builtin_return_address(0)
#define FRAME __builtin_frame_address(0)

/* What libgc's rules for collecting and growing go by. docs/trace-format.md has the meanings. */
struct collector_state {
	uint64_t allocated, freed;
	uint64_t scanned_bytes, atomic_bytes, root_bytes;
	uint64_t unmapped_bytes, free_before;
	uint64_t divisor, requested_heap, initial_heap, maximum_heap;
	uint32_t thread, flags; /* enum wire_collector */
};

/* One of libgc's collections. */
struct collection {
	uint64_t start, pause, duration; /* the pause is the sum of its stops of the world */
	uint64_t last_stop,
	        last_pause; /* when the one that ended the marking began, and its length */
	uint64_t heap_size, free_bytes;
	struct collector_state state;
	bool is_partial; /* it kept the marks of earlier ones */
	bool is_last;    /* gclife's own, at the end of the process */
};

/* How much a thread has allocated. */
struct made {
	uint64_t objects, bytes;
};

/* What a thread is in the middle of. */
enum activity { IN_PROGRAM, IN_LIBGC, IN_RUNTIME };

struct thread_state {
	enum activity activity;
	uint64_t tick;                  /* births go straight into the log while ... */
	const _Atomic uint64_t *ticker; /* ... this shows the same */
	struct log *log;
	struct call_state *calls;
	int64_t until_sample; /* bytes */
	uint64_t random;
	bool collecting;         /* holds libgc's lock for a collection */
	uint64_t moving;         /* the id of the object that is in GC_realloc, or 0 */
	uintptr_t freeing;       /* hidden: the object that is in GC_free, after its destructor */
	bool large_block;        /* libgc has warned of the object that it is making */
	bool forces;             /* the collection under way is gclife's */
	unsigned finalizing;     /* depth in GC_invoke_finalizers */
	unsigned own_finalizers; /* runs of our callback, to hide them from the program */
	unsigned in_callback;    /* of a tracer or a handler, whose own calls are not reported */
	bool sums;               /* someone reads `made` */
	struct made made;
};

/* The user's choices, from the environment. They are set once, at the start. */
struct settings {
	uint64_t recording; /* which `gclife record` started us, or 0 */
	bool has_recorder;  /* false if the user has set that number by hand */
	unsigned kinds;     /* the kinds of event that may be written */
	enum { DEATHS_DEFAULT, DEATHS_MARKS, DEATHS_FINALIZER } deaths;
	uint64_t collect_every;
	uint64_t sample;
	bool stacks;
	bool finds_hidden_pointers;
	bool has_no_types; /* none are read from objects */
	bool heap;         /* take snapshots as the heap grows, and at exit */
};

/* What a layer must tell one above it. lifecycle/start.c fills this in, and nobody else. */
struct upcalls {
	void (*adopt_child)(void);    /* the process is a child that no handler of fork() saw */
	void (*thread_ends)(void);    /* from the destructor of its key */
	bool (*flush)(void);          /* from the ticker; says whether a recording is under way */
	void (*output_opened)(void);  /* under the records lock */
	bool (*open_output)(void);    /* for events that are not of objects; under that lock too */
	void (*start_calls)(void);    /* before each use of calls, tags or probes */
	void (*collection_step)(int); /* a GC_EventType */
	void (*marks_are_final)(const struct collection *collection); /* under the records lock */
	void (*collection_ended)(const struct collection *collection);
};

extern HIDDEN THREAD_LOCAL struct thread_state self;
extern HIDDEN const _Atomic uint64_t thread_no_ticker; /* it never shows 0 */
/* An executable from 0.1.0 that is not position-independent writes to it by this name. */
extern EXPORT THREAD_LOCAL struct gclife_note gclife_note;
extern HIDDEN struct settings settings;
extern HIDDEN struct upcalls upcalls;

/* Gives the activity to go back to. */
static inline enum activity activity_enter_libgc(void)
{
	const enum activity outer = self.activity;
	if (outer == IN_PROGRAM)
		self.activity = IN_LIBGC;
	return outer;
}

static inline void activity_enter_runtime(void)
{
	self.activity = IN_RUNTIME;
	atomic_signal_fence(memory_order_seq_cst);
}

static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* LTTng's clock. May be called while the world is stopped. */
static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}

/* The same to a few milliseconds, at a fraction of the cost. */
static inline uint64_t clock_coarse(void)
{
	return clock_read(CLOCK_MONOTONIC_COARSE);
}

/* The length of a text, or of as many of its whole characters as fit. */
static inline size_t utf8_length_within(const char *text, size_t most)
{
	size_t length = strnlen(text, most);
	while (length && ((unsigned char)text[length] & 0xc0) == 0x80)
		length--;
	return length;
}

static inline bool text_starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

#endif
