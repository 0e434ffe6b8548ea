/*
 * How `gclife ctl` talks to a running process.
 *
 * The process keeps no socket open. The command listens on a socket of its own, and sends the
 * process's thread "gclife-control" a signal whose value names that socket. The thread connects,
 * reads one request, and sends a reply for each row and then a final reply. Each side checks the
 * identity of the other.
 */
#ifndef GCLIFE_CONTROL_H
#define GCLIFE_CONTROL_H

#include "pattern.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CONTROL_THREAD "gclife-control"

/* The kernel never sends SIGSTKFLT itself. */
enum { CONTROL_SIGNAL = SIGSTKFLT, CONTROL_VERSION = 1, CONTROL_TEXT_MAX = 1023 };

enum control_command {
	CONTROL_SET,
	CONTROL_CLEAR,
	CONTROL_PAUSE,
	CONTROL_RESTART,
	CONTROL_READ,
	CONTROL_THREADS, /* a row for each thread that has met a breakpoint */
	CONTROL_TRACE_THREAD,
	CONTROL_UNTRACE_THREAD,
	CONTROL_CONTINUE,
	CONTROL_SNAPSHOT,
	CONTROL_COMMANDS
};

struct control_request {
	uint32_t version, command, kinds, thread;
	char pattern[PATTERN_MAX + 4];
};

/* These results are in addition to those of enum gclife_error. */
enum { CONTROL_NOT_UNDERSTOOD = -100, CONTROL_NOT_YOURS = -101, CONTROL_FAILED = -102 };

/*
 * Three null-terminated texts follow a reply in the same packet. In a row they are the module, the
 * name and the file. In the final reply, the first is the reason for a failure.
 */
struct control_reply {
	uint32_t is_end;
	int32_t arity;
	int64_t result;
	uint32_t line, kinds, paused, thread;
	uint64_t counted, timed, own_ns, total_ns, cpu_ns;
};

enum { CONTROL_REPLY_MAX = sizeof(struct control_reply) + 3 * (size_t)(CONTROL_TEXT_MAX + 1) };

socklen_t control_address(struct sockaddr_un *address, uint64_t key);
bool control_request_is_valid(const struct control_request *request, size_t size);
/* Returns the packet's size. Texts that are too long are truncated. */
size_t control_reply_pack(char packet[CONTROL_REPLY_MAX], const struct control_reply *reply,
                          const char *const texts[3]);
/* Returns false if the packet is malformed. The texts point into the packet. */
bool control_reply_unpack(const char *packet, size_t size, struct control_reply *reply,
                          const char *texts[3]);

#endif
