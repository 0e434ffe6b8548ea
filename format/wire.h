/*
 * The flags and the packed encoding of the trace format, which the runtime and the tools share.
 * docs/trace-format.md describes them. Values may be added, but never changed.
 */
#ifndef GCLIFE_WIRE_H
#define GCLIFE_WIRE_H

#include "variables.h"

#include <stdbool.h>
#include <stdint.h>

enum { WIRE_VERSION = 6 };

/* The type of the objects that libgc handed out in a batch, and that the program never used. */
#define WIRE_UNUSED_TYPE "(unused in a batch)"

/*
 * A word of stack.frames or site.callers with this bit is no return address. Its low 32 bits are
 * the id of a place in an interpreted language. The second bit is set in the first word of a stack
 * that is only a sample.
 */
#define WIRE_FRAME_PLACE (UINT64_C(1) << 63)
#define WIRE_FRAME_ESTIMATE (UINT64_C(1) << 62)

static inline bool wire_frame_is_place(uint64_t frame)
{
	return (frame & ~WIRE_FRAME_ESTIMATE) >> 32 == WIRE_FRAME_PLACE >> 32;
}

enum wire_cause { WIRE_CAUSE_DIED, WIRE_CAUSE_FREED };

/* The bits of process_start.flags. */
enum wire_start {
	WIRE_START_LATE = 1, /* the process had allocated before the session began */
	WIRE_START_FORKED = 2,
	WIRE_START_MISSED = 4,   /* not a real process; the recorder missed some */
	WIRE_START_HEAP = 8,     /* it takes snapshots by itself */
	WIRE_START_OUTSIDE = 16, /* it begins a snapshot that was taken from outside the process */
	WIRE_START_JOINS = 32,   /* that snapshot belongs to a recording of the same pid */
};

/* The bits of survey.flags. Each is a reason why a snapshot from outside may be wrong. */
enum wire_doubt {
	WIRE_DOUBT_THREAD_RAN_ON = 1,
	WIRE_DOUBT_DAMAGED = 2,
	WIRE_DOUBT_UNREAD = 4,
	WIRE_DOUBT_SECOND_LIBGC = 8,
};

/* If libgc is too old to be traced, the flags hold its GC_get_version() from this bit up. */
enum { WIRE_START_OLD_LIBGC_SHIFT = 8 };

/* The bits of process_end.flags. */
enum wire_end {
	WIRE_END_NO_CENSUS = 1,           /* `alive` was not checked for reachability */
	WIRE_END_MISSED_COLLECTIONS = 2,  /* the collection hook was displaced */
	WIRE_END_FINALIZERS_WAITING = 4,  /* objects queued for finalization count as alive */
	WIRE_END_FINALIZER_WITHDRAWN = 8, /* the mark check took over from the finalizer callback */
	WIRE_END_SIGNAL = 16,             /* a signal ended the process */
	WIRE_END_EXEC = 32,               /* it called exec */
	WIRE_END_PROVISIONAL = 64,        /* more may follow; if so, the last end counts */
	WIRE_END_WITHDRAWN = 128,         /* the exec failed, and the process went on */
	WIRE_END_DETACHED = 256,   /* a session asked for the last records; the process runs on */
	WIRE_END_PACKED = 512,     /* it wrote packed events, so `check` is their sum */
	WIRE_END_DISCARDED = 1024, /* a child's exec came before any collection, and frees all */
	WIRE_END_CYCLES_UNKNOWN = 2048,    /* it is not certain what finalizer cycles pin */
	WIRE_END_DISCLAIMS_UNKNOWN = 4096, /* nor is it certain what disclaim procedures keep */
	/* These three say why finalizer cycles are uncertain. Older traces lack them. */
	WIRE_END_CYCLES_BY_PROCEDURE = 1 << 13,
	WIRE_END_CYCLES_NO_MEMORY = 1 << 14,
	WIRE_END_CYCLES_UNLISTED = 1 << 15,
	/* These three say why objects were lost. Older traces lack them too. */
	WIRE_END_LOST_FOR_MEMORY = 1 << 16,
	WIRE_END_LOST_IN_HANDLER = 1 << 17,
	WIRE_END_LOST_PAST_LIMIT = 1 << 18,
};

/* Why there was no last collection. It is in the highest byte of process_end.flags. */
enum wire_obstacle {
	WIRE_OBSTACLE_UNSTATED, /* in older traces */
	WIRE_OBSTACLE_IN_LIBGC,
	WIRE_OBSTACLE_DEINITIALIZED,
	WIRE_OBSTACLE_UNPREPARED_FORK,
	WIRE_OBSTACLE_DISCLAIMS,
	WIRE_OBSTACLE_UNREGISTERED,
	WIRE_OBSTACLE_FOREIGN_STACK,
	WIRE_OBSTACLE_FAULT,
	WIRE_OBSTACLE_THREAD_RAN_ON,
	WIRE_OBSTACLE_CORE_WITH_THREADS,
	WIRE_OBSTACLE_NO_COPY,
	WIRE_OBSTACLE_UNFINISHED,
	WIRE_OBSTACLE_OTHER_THREAD_ENDED,
	WIRE_OBSTACLE_EXEC_MAY_FAIL,
	WIRE_OBSTACLE_REFUSED,
	/*
	 * These say why there are no last records at all. The recorder writes them in a withdrawn
	 * end.
	 */
	WIRE_OBSTACLE_KILLED,
	WIRE_OBSTACLE_SANDBOXED,
	WIRE_OBSTACLE_IN_RUNTIME,
	WIRE_OBSTACLE_SMALL_SIGNAL_STACK,
	WIRE_OBSTACLE_NO_TIMER,
	WIRE_OBSTACLES
};
enum { WIRE_END_OBSTACLE_SHIFT = 24 };

static inline uint32_t wire_no_census(enum wire_obstacle obstacle)
{
	return WIRE_END_NO_CENSUS | (uint32_t)obstacle << WIRE_END_OBSTACLE_SHIFT;
}

/* The bits of recording_end.flags. */
enum wire_recording_end {
	WIRE_RECORDING_DISK_FULL = 1,
	WIRE_RECORDING_CUT_SHORT = 2, /* processes that the program had started ran on */
	WIRE_RECORDING_BYPASSED = 4,  /* a process called a libgc in a way that no hook saw */

	/* A program that has libgc could not load the runtime, because the program: */
	WIRE_RECORDING_OTHER_LIBC = 1 << 3,    /* uses another C library than glibc */
	WIRE_RECORDING_32_BIT = 1 << 4,        /* is a 32-bit program */
	WIRE_RECORDING_OTHER_MACHINE = 1 << 5, /* is for another processor */
	WIRE_RECORDING_OLD_GLIBC = 1 << 6,     /* has an older glibc than the runtime needs */
	WIRE_RECORDING_STATIC = 1 << 7,        /* is linked statically */
	WIRE_RECORDING_PRIVILEGED = 1 << 8,    /* is setuid or setgid */

	/* The recorder missed a process, or its objects, because that process: */
	WIRE_RECORDING_LINKED_LIBGC = 1 << 9,   /* has libgc linked in, without --trace */
	WIRE_RECORDING_NOT_PASSED_ON = 1 << 10, /* had a parent that refused LD_PRELOAD */
	WIRE_RECORDING_NO_RUNTIME = 1 << 11,    /* could not read the runtime's file */
	WIRE_RECORDING_NO_RING = 1 << 12,       /* could not reach the ring's file */
	WIRE_RECORDING_SHM_FULL = 1 << 13,      /* found no room for a slot in /dev/shm */
	WIRE_RECORDING_NO_MAPPING = 1 << 14,    /* could not map its slot */
	WIRE_RECORDING_NO_SLOT = 1 << 15,       /* found every slot taken */
	WIRE_RECORDING_SANDBOXED = 1 << 16,     /* was in a seccomp sandbox before it had a slot */
	WIRE_RECORDING_UNSEEN_FORK = 1 << 17,   /* was forked without the runtime noticing */
	WIRE_RECORDING_OVERWRITTEN = 1 << 18,   /* damaged the ring */
	WIRE_RECORDING_SILENT = 1 << 19,        /* took a slot, and wrote no first record */
	WIRE_RECORDING_SCANS_ALL = 1 << 20,     /* needed LTTng, and its libgc scans all memory */

	/* These are masks: of the first of the two groups above, and of both groups. */
	WIRE_RECORDING_UNLOADABLE = 2 * WIRE_RECORDING_PRIVILEGED - WIRE_RECORDING_OTHER_LIBC,
	WIRE_RECORDING_CAUSES = 2 * WIRE_RECORDING_SCANS_ALL - WIRE_RECORDING_OTHER_LIBC,
};

/* The bits of collector.flags. */
enum wire_collector {
	WIRE_COLLECTOR_ASKED = 1,  /* the program asked for this collection */
	WIRE_COLLECTOR_FORCED = 2, /* gclife asked for it */
	WIRE_COLLECTOR_INCREMENTAL = 4,
	WIRE_COLLECTOR_LARGE_CONFIG = 8, /* the heap grows in larger steps */
	WIRE_COLLECTOR_OWN_DIVISOR = 16, /* the divisor is not the environment's or the default */
	WIRE_COLLECTOR_USE_UNKNOWN = 32, /* the bytes in use could not be read */
	/* The code that called GC_expand_hp knows the variable GC_INITIAL_HEAP_SIZE. */
	WIRE_COLLECTOR_READS_INITIAL_HEAP = 64,
	/* The program has called GC_set_min_bytes_allocd or GC_set_dont_expand. */
	WIRE_COLLECTOR_OWN_RULE = 128,
};

/* The bits of heap_growth.flags. */
enum wire_growth {
	WIRE_GROWTH_ASKED = 1,    /* the program called GC_expand_hp */
	WIRE_GROWTH_DISABLED = 2, /* the program had disabled collection */
};

/* An entry in the words of sparse_blocks: a block that is less than half full. */
struct wire_sparse_block {
	uint64_t id; /* of one survivor in the block; 0 if that object is not tracked */
	uint16_t size, survivors;
	uint32_t block_size;
};

/* In the event `backlog`: an unreachable object, and what it holds until its finalizer runs. */
struct wire_waiting {
	uint64_t id, malloc_bytes, descriptors;
};

/* The values of hidden_pointer.place. Each comment says what the field `where` then holds. */
enum wire_place {
	WIRE_PLACE_MALLOC,  /* the return address of the call that gave the memory */
	WIRE_PLACE_MAPPING, /* the same */
	/* An address in the module. `offset` is then within the module's thread-local storage. */
	WIRE_PLACE_THREAD_LOCAL,
	WIRE_PLACE_ATOMIC, /* the site of the pointer-free object */
	WIRE_PLACES
};

/* Computes process_start.recorder from the value of GCLIFE_RECORDING. The result is never 0. */
static inline uint64_t wire_recorder(uint64_t recording)
{
	return recording * 0x9e3779b97f4a7c15 >> 1 | 1;
}

/* An entry in the words of the event `cycles`: an object that a finalizer cycle pins. */
struct wire_pinned {
	uint64_t id; /* here and below, 0 is an object that is not tracked */
	/*
	 * A cycle's first entry is the object with the finalizer. Only that entry has these two,
	 * which locate the word that points back to the object.
	 */
	uint64_t holder, offset_plus_one;
};

/*
 * A packed record begins with a varint, whose lowest two bits are one of these tags. The other bits
 * are the record's value.
 */
enum wire_tag {
	WIRE_BIRTH,       /* value: site. The size is the site's usual one */
	WIRE_BIRTH_SIZED, /* value: site. Then the size */
	WIRE_DIED,        /* value: how many consecutive ids. Then the first, as a step */
	WIRE_CONTROL,     /* value: enum wire_control. Then its operands */
};

enum wire_control {
	WIRE_REPEAT,  /* how many more births like the last */
	WIRE_THREAD,  /* the thread of the births that follow */
	WIRE_TIME,    /* the time of the records that follow, as a step in nanoseconds */
	WIRE_FREED,   /* an id, as a step */
	WIRE_RESIZED, /* an id, as a step. Then the new size */
	WIRE_TAG,     /* the tag of the births that follow: its length. Then its bytes */
	WIRE_COPY,    /* a count of births. Then how far back their originals are */
	/* An id, as a step. Then a mask, whose bit n stands for the id that is n higher. */
	WIRE_DIED_SET,
	WIRE_FREED_SET,
};

/* The bits of process_calls.flags. */
enum wire_calls_end {
	WIRE_CALLS_DISORDERED = 1, /* a call returned after one that began before it */
	WIRE_CALLS_TOO_DEEP = 2,   /* some returns were not waited for, to spare the stack */
	/* These three say why calls were lost or not timed. Older traces lack them. */
	WIRE_CALLS_NO_MEMORY = 4,
	WIRE_CALLS_IN_HANDLER = 8,
	WIRE_CALLS_IN_COLLECTION = 16,
};

enum { WIRE_TAG_BITS = 2, WIRE_VARINT_MAX = 10, WIRE_TEXT_MAX = 255, WIRE_COPY_MAX = 1024 };

static inline uint8_t *wire_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)(value | 0x80);
	*out++ = (uint8_t)value;
	return out;
}

static inline uint8_t *wire_put_head(uint8_t *out, enum wire_tag tag, uint64_t value)
{
	return wire_put(out, value << WIRE_TAG_BITS | tag);
}

/* Reads a varint. Returns false if the bytes end within it, or if it is too long. */
static inline bool wire_get(const uint8_t **in, const uint8_t *end, uint64_t *value)
{
	uint64_t sum = 0;
	for (unsigned shift = 0; *in < end && shift < 64; shift += 7) {
		uint8_t byte = *(*in)++;
		sum |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80) {
			*value = sum;
			return true;
		}
	}
	return false;
}

/* A step is a difference, encoded so that small differences of either sign are small numbers. */
static inline uint64_t wire_step(uint64_t from, uint64_t to)
{
	uint64_t difference = to - from;
	return (difference << 1) ^ (0 - (difference >> 63));
}

static inline uint64_t wire_follow(uint64_t from, uint64_t step)
{
	return from + ((step >> 1) ^ (0 - (step & 1)));
}

/*
 * Each site, plain birth and plain resize adds this to process_end.check. docs/trace-format.md
 * lists the other terms. The check reveals damage that leaves the counts of objects unchanged.
 */
static inline uint64_t wire_check(uint64_t site, uint64_t size)
{
	return (site << 40) + size;
}

#endif
