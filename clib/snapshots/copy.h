/*
 * Makes a copy of the process that can run libgc's marker without any effect on the program, and
 * carries messages from that copy to the program.
 *
 * The copy has no open files, takes no signals, and cannot write to the memory that the program
 * shares with other processes. It sends no SIGCHLD, and wait() does not see it. If it crashes or
 * hangs, only its snapshot is lost. All functions need libgc's lock and the records lock, but for
 * those that the copy calls.
 */
#ifndef GCLIFE_COPY_H
#define GCLIFE_COPY_H

#include "base/runtime.h"
#include "format/record.h"

enum copy_fate {
	COPY_RUNNING,
	COPY_FINISHED,
	COPY_SANDBOXED,
	COPY_NEW_NAMESPACE,
	COPY_NO_PROC,  /* /proc cannot be read, so nothing is known of mappings and threads */
	COPY_REFUSED,  /* the kernel made no copy */
	COPY_UNCOPIED, /* it needed memory with MADV_DONTFORK or MADV_WIPEONFORK */
	COPY_SHARED,   /* it had to write to shared memory */
	COPY_CRASHED,
	COPY_HUNG,
	COPY_FATES
};

struct copy_message {
	uint32_t kind, length;
	uint64_t number;
	uint64_t words[RECORD_BYTES / sizeof(uint64_t)];
};

/* Returns COPY_RUNNING, or else the reason why even trying could harm the program. */
enum copy_fate copy_foresee(void);
/*
 * Like fork(), this returns twice if it succeeds, with COPY_RUNNING both times. The program must
 * then call copy_receive() until that returns null, and then copy_reap().
 */
enum copy_fate copy_make(void);
bool copy_is_this_process(void);

/* Waits for the next message, which is valid until the next call. Returns null at the copy's end.
 */
const struct copy_message *copy_receive(void);
enum copy_fate copy_reap(void);

/* The copy calls these two. */
void copy_send(uint32_t kind, uint64_t number, const void *bytes, uint32_t length);
_Noreturn void copy_exit(enum copy_fate fate);

#endif
