/*
 * The shared memory through which the processes of `gclife record` reach their recorder.
 *
 * It is one sparse file, with a head and then a slot for each process. A slot is never used twice.
 * It holds a ring buffer of records, and the logs of the process's threads. Neither side trusts
 * what it reads from the file, since a faulty program can overwrite it.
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

/* The number in the path is the value of GCLIFE_RECORDING. */
#define RING_PATH "/dev/shm/gclife-%" PRIu64

/* All these sizes are multiples of the largest page size. */
enum {
	RING_HEAD_BYTES = 64 * 1024,
	RING_SLOT_BYTES = 32 << 20,
	RING_BYTES = 512 * 1024,
	RING_DATA_AT = 64 * 1024, /* the offset of the ring buffer in a slot */
	RING_LOGS_AT = RING_DATA_AT + RING_BYTES,
	RING_CHUNK_BYTES = 64 * 1024, /* the logs are mapped in pieces of this size */
};

/* Holds the name of the first program of some sort, for the recorder's messages. */
struct ring_name {
	_Atomic bool is_set;
	char text[PROGRAM_NAME_SIZE];
};

struct ring_head {
	struct ticks ticks;
	struct meter meter;
	_Atomic uint32_t claimed;      /* how many slots have been taken */
	_Atomic uint32_t doorbell;     /* a process changes it to wake the recorder */
	_Atomic uint32_t heartbeat;    /* the recorder changes it at least ten times a second */
	_Atomic uint32_t sampler_bell; /* a process changes it when it asks for a last sample */
	_Atomic uint32_t missed;       /* why processes were missed, as enum wire_recording_end */
	/* A process that could not map the head sets this to report WIRE_RECORDING_NO_MAPPING. */
	_Atomic bool was_unmapped;
	_Atomic bool has_begun;    /* some process has written to the ring or to LTTng */
	_Atomic bool was_bypassed; /* reports WIRE_RECORDING_BYPASSED */
	uint64_t recording;
	uint32_t slots;   /* how many slots the file has room for */
	uint32_t filters; /* the recorder's seccomp filters, which are known to allow a fork */
	bool blocks;      /* a process waits when its ring is full */
	_Atomic bool has_sampler; /* the recorder answers requests for a last sample of memory */
	struct question question;
	/* A program that loaded both the runtime and libgc. */
	struct ring_name libgc_user;
	struct ring_name untraced[PROGRAM_KINDS][2]; /* the second index is `has_libgc` */
};

static inline void ring_set_name(struct ring_name *name, const char *text)
{
	if (!name->is_set && !atomic_exchange(&name->is_set, true))
		memcpy(name->text, text, strnlen(text, sizeof name->text - 1));
}

/* The program is about to start. If it cannot be traced, this notes what the trace will lack. */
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
 * When a thread stops allocating, its last births stay in its log. The recorder then takes those
 * births itself, and gives them the next ids. The slot's `turn` decides whether the process or the
 * recorder may drain the logs. Its value is a serial number times RING_TURNS, plus one of these
 * states.
 */
enum ring_turn { RING_FREE, RING_DRAINING, RING_TAKEN, RING_TURNS = 4 };

/*
 * The recorder samples a process's memory while it is RING_SAMPLED. A process that is about to end
 * asks for a last sample, and waits until the recorder has taken it and set RING_NOT_SAMPLED.
 */
enum ring_sampling { RING_SAMPLED, RING_WANTS_LAST_SAMPLE, RING_NOT_SAMPLED };

struct ring_slot {
	_Atomic enum { RING_UNUSED, RING_OPEN, RING_CLOSED } state;
	uint64_t identity;
	uint64_t pid_space; /* the inode of the process's pid namespace, or 0 */
	int32_t pid;
	_Atomic uint32_t turn;
	_Atomic uint32_t logs;
	_Atomic uint32_t snapshot; /* an enum snapshot_state, for `gclife ctl` */
	_Atomic uint64_t watcher;  /* what the session of a `gclife top` filters on, or 0 */
	/* The enum wire_obstacle to report if the process writes no last records. */
	_Atomic uint32_t fate;
	_Atomic uint32_t sampling; /* an enum ring_sampling */
	uint64_t next_id;
	_Atomic uint32_t written; /* bytes, modulo 2^32 */
	_Atomic uint32_t read;
	_Atomic uint32_t is_waiting; /* the process wants to be woken when `read` moves */
};

struct ring_log {
	_Atomic uint32_t count, drained;
	uint32_t thread;
	/*
	 * At RING_TAKEN, the recorder has taken the births before the index `taken`, and has
	 * numbered them from `taken_first_id`.
	 */
	uint32_t taken;
	uint64_t taken_first_id;
	/*
	 * The births before the index `sent` are in the ring, provided that the ids in the ring
	 * reach `sent_end_id`.
	 */
	uint32_t sent;
	uint64_t sent_end_id;
	uint64_t time; /* one clock reading, which the births share */
	char tag[WIRE_TEXT_MAX + 1];
	detail_t details[LOG_CAPACITY];
};

enum {
	RING_LOGS_IN_CHUNK = RING_CHUNK_BYTES / sizeof(struct ring_log),
	RING_CHUNKS = (RING_SLOT_BYTES - RING_LOGS_AT) / RING_CHUNK_BYTES,
};

/*
 * The header of a record in the ring. The record's numbers follow it, then its bytes in whole
 * words, and then its texts, each with a terminating 0.
 */
struct ring_record {
	/*
	 * The size of all those parts in bytes, rounded up to whole words. A size of 0 means that
	 * the next record is at the start of the ring.
	 */
	uint32_t size;
	uint16_t length;
	uint8_t kind;
	uint8_t numbers : 7;
	uint8_t follows_loss : 1;
	union {
		uint64_t time; /* 0 unless the kind is EVENT_TIMED */
		uint64_t freed_id;
	};
};

/*
 * A RECORD_FREED without numbers or bytes is the short form for one more object, `freed_id`, which
 * was freed at the time of the last such record. The recorder adds these objects to the meter.
 */
static inline bool ring_is_short_free(const struct ring_record *record)
{
	return record->kind == RECORD_FREED && record->size == sizeof *record;
}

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
