/*
 * The shared memory through which the processes of `gclife record` reach their recorder.
 *
 * It is one sparse file: a head, and then a slot for each process, which is never used again. A
 * slot has a ring of records and the threads' logs. Neither side trusts what it reads there, since
 * a faulty program can overwrite it.
 */
#ifndef GCLIFE_RING_H
#define GCLIFE_RING_H

#include "meter.h"
#include "preload.h"
#include "question.h"
#include "record.h"
#include "ticks.h"
#include "wire.h"

#include <string.h>

/* With the value of GCLIFE_RECORDING. */
#define RING_PATH "/dev/shm/gclife-%" PRIu64

/* All are multiples of the largest page. */
enum {
	RING_HEAD_BYTES = 64 * 1024,
	RING_SLOT_BYTES = 32 << 20,
	RING_BYTES = 512 * 1024,
	RING_DATA_AT = 64 * 1024, /* in a slot */
	RING_LOGS_AT = RING_DATA_AT + RING_BYTES,
	RING_CHUNK_BYTES = 64 * 1024, /* logs are mapped so many bytes at a time */
};

/* The name of the first program of some sort, for the recorder's messages. */
struct ring_name {
	_Atomic bool is_set;
	char text[PROGRAM_NAME_SIZE];
};

struct ring_head {
	struct ticks ticks;
	struct meter meter;
	_Atomic uint32_t claimed;   /* slots */
	_Atomic uint32_t doorbell;  /* a process changes it to wake the recorder */
	_Atomic uint32_t heartbeat; /* the recorder changes it at least ten times a second */
	_Atomic uint32_t missed;    /* why processes were missed, as enum wire_recording_end */
	_Atomic bool
	        was_unmapped;   /* as WIRE_RECORDING_NO_MAPPING, from a process without the head */
	_Atomic bool has_begun; /* some process has written, by either provider */
	_Atomic bool was_bypassed; /* as WIRE_RECORDING_BYPASSED */
	uint64_t recording;
	uint32_t slots; /* that the file has room for */
	bool blocks;    /* a process waits when its ring is full */
	struct question question;
	struct ring_name libgc_user;                 /* it loaded both the runtime and libgc */
	struct ring_name untraced[PROGRAM_KINDS][2]; /* the second index is `has_libgc` */
};

static inline void ring_set_name(struct ring_name *name, const char *text)
{
	if (!name->is_set && !atomic_exchange(&name->is_set, true))
		memcpy(name->text, text, strnlen(text, sizeof name->text - 1));
}

/* Notes what the trace will lack if this program, which is about to start, cannot be traced. */
static inline void ring_note_program(struct ring_head *head, const struct program *program)
{
	static const uint32_t flags[PROGRAM_KINDS] = {
	        [PROGRAM_OTHER_LIBC] = WIRE_RECORDING_OTHER_LIBC,
	        [PROGRAM_32_BIT] = WIRE_RECORDING_32_BIT,
	        [PROGRAM_OTHER_MACHINE] = WIRE_RECORDING_OTHER_MACHINE,
	        [PROGRAM_OLD_GLIBC] = WIRE_RECORDING_OLD_GLIBC,
	        [PROGRAM_STATIC] = WIRE_RECORDING_STATIC,
	        [PROGRAM_PRIVILEGED] = WIRE_RECORDING_PRIVILEGED,
	};
	if (!flags[program->kind] || !program->can_run)
		return;
	ring_set_name(&head->untraced[program->kind][program->has_libgc], program->name);
	if (program->has_libgc)
		head->missed |= flags[program->kind];
	if (program->starts_others && preload_form_for(program) == PRELOAD_NONE)
		head->missed |= WIRE_RECORDING_NOT_PASSED_ON;
}

/*
 * A quiet thread's last births stay in its log. So the recorder takes them itself, and gives them
 * the ids that come next. `turn` decides who drains the logs: it is a serial number and one of
 * these.
 */
enum ring_turn { RING_FREE, RING_DRAINING, RING_TAKEN, RING_TURNS = 4 };

struct ring_slot {
	_Atomic enum { RING_UNUSED, RING_OPEN, RING_CLOSED } state;
	uint64_t identity;
	uint64_t pid_space; /* the inode of the namespace of pids, or 0 */
	int32_t pid;
	_Atomic uint32_t turn;
	_Atomic uint32_t logs;
	_Atomic uint32_t snapshot; /* an enum snapshot_state, for `gclife ctl` */
	_Atomic uint64_t watcher;  /* what the session of a `gclife top` filters on, or 0 */
	_Atomic uint32_t
	        fate; /* the enum wire_obstacle that applies if it writes no last records */
	uint64_t next_id;
	_Atomic uint32_t written; /* bytes, modulo 2^32 */
	_Atomic uint32_t read;
	_Atomic uint32_t is_waiting; /* the process wants to be woken when `read` moves */
};

struct ring_log {
	_Atomic uint32_t count, drained;
	uint32_t thread;
	uint32_t taken;          /* at RING_TAKEN: the recorder has the births before this, ... */
	uint64_t taken_first_id; /* ... and numbered them from here */
	uint32_t sent;           /* the births before this are in the ring ... */
	uint64_t sent_end_id;    /* ... if the ids there reach this far */
	uint64_t time;           /* one clock reading, which the births share */
	char tag[WIRE_TEXT_MAX + 1];
	detail_t details[LOG_CAPACITY];
};

enum {
	RING_LOGS_IN_CHUNK = RING_CHUNK_BYTES / sizeof(struct ring_log),
	RING_CHUNKS = (RING_SLOT_BYTES - RING_LOGS_AT) / RING_CHUNK_BYTES,
};

/* Its numbers follow, then its bytes in whole words, then its texts with a 0 after each. */
struct ring_record {
	uint32_t
	        size; /* of all that, in whole words; 0 says that the next is at the ring's start */
	uint16_t length;
	uint8_t kind;
	uint8_t numbers : 7;
	uint8_t follows_loss : 1;
	uint64_t time; /* 0 for births, frees and resizes */
};

/* Longer texts are cut. */
enum { RING_TEXT_MAX = 24 * 1024 };
enum {
	RING_RECORD_MAX = sizeof(struct ring_record) + RECORD_NUMBERS * sizeof(uint64_t) +
	                  RECORD_BYTES + RECORD_TEXTS * (size_t)(RING_TEXT_MAX + 1) +
	                  sizeof(uint64_t)
};

static inline int64_t ring_slot_offset(uint32_t index)
{
	return RING_HEAD_BYTES + (int64_t)index * RING_SLOT_BYTES;
}

#endif
