#include "commands.h"

#include "base/lock.h"
#include "calls/calls.h"
#include "calls/debugger.h"
#include "calls/operations.h"
#include "control.h"
#include "libgc/libgc.h"
#include "objects/tracking.h"
#include "snapshot_request.h"
#include "snapshots/snapshot.h"
#include "trace/provider.h"

#include <errno.h>
#include <unistd.h>

struct client {
	int socket;
	bool is_gone;
};

static void reply(struct client *client, const struct control_reply *head,
                  const char *const texts[3])
{
	char packet[CONTROL_REPLY_MAX];
	const size_t size = control_reply_pack(packet, head, texts);
	client->is_gone = client->is_gone ||
	                  TEMP_FAILURE_RETRY(send(client->socket, packet, size, MSG_NOSIGNAL)) < 0;
}

static void send_reading(void *client, const struct gclife_reading *reading)
{
	const struct gclife_function *is = reading->function;
	reply(client,
	      &(struct control_reply){false, is->arity, 0, is->line, reading->kinds,
	                              reading->paused, reading->thread, reading->counted,
	                              reading->timed, reading->own_ns, reading->total_ns,
	                              reading->cpu_ns},
	      (const char *const[]){is->module, is->name, is->file});
}

/* No lock is held while sending, so a client that stalls blocks no other thread. */
static long send_threads(struct client *client)
{
	long count = 0;
	FOR_EACH_CALL_STATE (thread) {
		const struct control_reply row = {.thread = thread->id,
		                                  .kinds = (thread->traced ? GCLIFE_TRACE : 0U) |
		                                           (thread->stopped ? GCLIFE_DEBUG : 0U)};
		if (row.thread)
			reply(client, &row, (const char *const[]){"", "", ""});
		count += row.thread != 0;
	}
	return count;
}

static long let_go(uint32_t thread)
{
	HOLD(LOCK_RECORDS);
	return debugger_continue(thread);
}

static long take_snapshot(const char **reason)
{
	const char *obstacle =
	        !libgc_is_usable() ? "the program does not use libgc 8.2 or later"
	        : !tracking_kinds() && !provider_takes(RECORD_HEAP)
	                ? "no session is recording the program's objects"
	                : snapshot_request(snapshot_state(), SNAPSHOT_PATIENCE_MS, NULL, NULL);
	*reason = obstacle ? obstacle : "";
	return obstacle ? CONTROL_FAILED : 0;
}

static long obey(struct client *client, const struct control_request *request, const char **reason)
{
	static const enum action actions[] = {[CONTROL_SET] = ACTION_SET,
	                                      [CONTROL_CLEAR] = ACTION_CLEAR,
	                                      [CONTROL_PAUSE] = ACTION_PAUSE,
	                                      [CONTROL_RESTART] = ACTION_RESTART};
	if (request->command != CONTROL_SNAPSHOT)
		calls_start();
	switch (request->command) {
	case CONTROL_READ:
		return operations_read(request->pattern, send_reading, client);
	case CONTROL_THREADS:
		return send_threads(client);
	case CONTROL_TRACE_THREAD:
	case CONTROL_UNTRACE_THREAD:
		return operations_trace_thread(request->thread,
		                               request->command == CONTROL_TRACE_THREAD);
	case CONTROL_CONTINUE:
		return let_go(request->thread);
	case CONTROL_SNAPSHOT:
		return take_snapshot(reason);
	default:
		return operations_change(actions[request->command], request->kinds,
		                         request->pattern);
	}
}

static bool is_own_user(int socket)
{
	struct ucred peer;
	socklen_t size = sizeof peer;
	return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	       peer.uid == geteuid() && peer.uid == getuid();
}

void control_commands_answer(int socket)
{
	struct client *client = &(struct client){socket, false};
	struct control_request request;
	struct control_reply end = {.is_end = true, .result = CONTROL_NOT_YOURS};
	const char *reason = "";
	if (is_own_user(client->socket)) {
		const ssize_t size = TEMP_FAILURE_RETRY(
		        recv(client->socket, &request, sizeof request, MSG_TRUNC));
		end.result = size > 0 && control_request_is_valid(&request, (size_t)size)
		                     ? obey(client, &request, &reason)
		                     : CONTROL_NOT_UNDERSTOOD;
	}
	reply(client, &end, (const char *const[]){reason, "", ""});
}
