/*
 * How an interpreted language tells where in its own source a thread is. A language that can do so
 * has next_frame() and describe_frame() in its `struct language`. The runtime then makes the
 * innermost frame of the user's code the site of each allocation by the interpreter, and with
 * --stacks it records the language's frames in place of the machine's.
 *
 * The work is split in two. next_frame() runs for every allocation, and only returns a key for each
 * frame, such as an instruction pointer or the address of a function object or of an expression.
 * describe_frame() turns a key into names. It runs once for each key, so it may be slow.
 */
#ifndef GCLIFE_INSPECT_FRAMES_H
#define GCLIFE_INSPECT_FRAMES_H

#include "inspect/target_module.h"
#include "reader.h"

#include <pthread.h>

/* Any other value that next_frame() returns is a key. */
enum {
	FRAMES_END,
	FRAMES_CUT,       /* There are more frames, but they cannot be found. */
	FRAMES_NEED_LOCK, /* The walk must begin again with `is_locked` set. */
};

enum { WALK_WORDS = 7 };

/* One of the machine's frames, as it will be when the function that it has called returns. */
struct machine_frame {
	uintptr_t address, stack;        /* the return address, and the stack pointer */
	uintptr_t pointer, readable_end; /* for the host */
};

/* A word that a language has noted for one of the machine's calls. */
struct call_note {
	uintptr_t return_address, word;
};

/* Calls whose frames end this far apart share a note. Frames are at least 16 bytes apart. */
enum { CALL_NOTE_BYTES = 64 << 20 };

static inline struct call_note *call_note_at(struct call_note *notes, uintptr_t frame_end)
{
	return (void *)((char *)notes + (frame_end & (CALL_NOTE_BYTES - sizeof *notes)));
}

enum { FILTER_STOPS = 4 };

/* The host tests the frames, because a call for each of them would double the cost of a walk. */
struct frame_filter {
	/* If this is set, a frame is accepted if it has a note with its return address. */
	struct call_note *notes;
	/* Otherwise it is accepted if its address lies outside `passed`, or within one of `stops`.
	 */
	struct module_range passed, stops[FILTER_STOPS];
};

/* One walk over the frames of the calling thread, from the innermost outwards. */
struct frame_walk {
	struct reader *reader;
	const void *caller;     /* the return address of the call to libgc */
	const uintptr_t *frame; /* the hook's stack frame: the saved frame pointer, then `caller` */
	/*
	 * Threads walk at the same time, and without a lock. Only while this is set may a walk
	 * change the reader, or use the target and the functions of reader.h. Otherwise it may read
	 * only memory that it has proved readable, in place.
	 */
	bool is_locked;
	bool wants_all;  /* The walk does not end at the first frame of the user's code. */
	bool wants_none; /* The allocation is not sampled; see passes_over() in language.h. */
	/* The language sets this if the frames are only a sample, or are not certain. */
	bool is_estimate;
	bool is_last; /* The language may set this with a key, to save the call that ends the walk.
	               */
	bool was_left_out; /* The last key had neither a function nor a file. */
	bool has_site;     /* One of the keys so far was that of the user's code. */
	/*
	 * For a language whose frames are among the machine's. Moves `machine` to the next frame
	 * that the filter accepts, starting with that of `caller`. A null filter accepts any frame.
	 * Returns that frame's address, or one of FRAMES_*. The stack is readable from the previous
	 * frame's stack pointer to that of the new one.
	 */
	uintptr_t (*step)(struct frame_walk *walk, const struct frame_filter *filter);
	struct machine_frame machine;
	uint32_t depth; /* how many keys this walk has returned so far */
	/* WALK_WORDS words that last as long as the thread. They start as 0, and are not scanned.
	 */
	uintptr_t *of_thread;
	/* The host's pthread_self() and pthread_getspecific(). */
	pthread_t (*thread_self)(void);
	void *(*thread_value)(pthread_key_t key);
	uintptr_t cursor[WALK_WORDS]; /* for the language; not initialised */
};

/* What a key stands for. The texts are interned or constant, and either of them may be null. */
struct source_place {
	const char *function, *file;
	uint32_t line;   /* from 1, or 0 if it is unknown. The site is then the function's name. */
	bool is_library; /* The code is the language's own, so it is a site only if no frame is not.
	                  */
	/* The key is the address of an object, so it is described again after each collection. */
	bool is_mortal;
};

#endif
