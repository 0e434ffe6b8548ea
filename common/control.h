/*
 * How `gclife ctl` talks to a running process.
 *
 * The process keeps no socket. The command listens on one of its own, and sends the process's
 * thread "gclife-control" a signal whose value names it. That thread connects, takes one request,
 * and sends rows and then an end. Each side checks who the other is.
 */
#ifndef GCLIFE_CONTROL_H
#define GCLIFE_CONTROL_H

#include "pattern.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

#define CONTROL_THREAD "gclife-control"

/* Linux never sends this one. */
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

/* Beside those of enum gclife_error. */
enum { CONTROL_NOT_UNDERSTOOD = -100, CONTROL_NOT_YOURS = -101, CONTROL_FAILED = -102 };

/* Its texts follow it in the same packet, each with its 0: module, name and file; or a reason. */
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
/* Gives the packet's size. Texts are cut to fit. */
size_t control_reply_pack(char packet[CONTROL_REPLY_MAX], const struct control_reply *reply,
                          const char *const texts[3]);
/* The texts point into the packet. */
bool control_reply_unpack(const char *packet, size_t size, struct control_reply *reply,
                          const char *texts[3]);

#endif
