#include "control_client.h"

#include "failure.h"
#include "proc.h"

#include <errno.h>
#include <poll.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SIGNAL_MS = 200, SIGNALS = 50, LOOK_US = 20 * 1000, LOOKS = 75 };

static bool is_control_thread(pid_t pid, const char *task)
{
	g_autofree char *file = g_build_filename("task", task, "comm", NULL),
	                *name = proc_read(pid, file, NULL);
	return g_strcmp0(name, CONTROL_THREAD "\n") == 0;
}

/*
 * Returns the control thread's id, or 0. It waits a little, in case the program has just started.
 */
static pid_t find_thread(pid_t pid, GError **error)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	for (unsigned looks = 0; looks < LOOKS; looks++, g_usleep(LOOK_US)) {
		g_autoptr(GDir) folder = g_dir_open(tasks, 0, NULL);
		if (!folder)
			return fail(error, "there is no process %d", pid);
		for (const char *task; (task = g_dir_read_name(folder));)
			if (is_control_thread(pid, task))
				return (pid_t)g_ascii_strtoll(task, NULL, 10);
	}
	return fail(error,
	            "process %d takes no orders: it was not built with --trace=calls, and no "
	            "session records its objects",
	            pid);
}

static bool send_signal(pid_t pid, pid_t thread, uint64_t key, GError **error)
{
	siginfo_t cause = {.si_signo = CONTROL_SIGNAL, .si_code = SI_QUEUE};
	cause.si_pid = getpid();
	cause.si_uid = getuid();
	cause.si_value.sival_ptr = GSIZE_TO_POINTER(key);
	if (syscall(SYS_rt_tgsigqueueinfo, pid, thread, CONTROL_SIGNAL, &cause) == 0)
		return true;
	return fail(error, errno == EPERM ? "process %d is another user's" : "process %d has ended",
	            pid);
}

/* Accepts a connection. Returns -1 if it comes from any process other than `pid`. */
static int admit(int listener, pid_t pid)
{
	struct ucred peer;
	socklen_t size = sizeof peer;
	const int visitor = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
	if (visitor < 0 ||
	    (getsockopt(visitor, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == pid))
		return visitor;
	close(visitor);
	return -1;
}

static bool lacks_descriptors(pid_t pid)
{
	struct rlimit files;
	if (prlimit(pid, RLIMIT_NOFILE, NULL, &files) != 0)
		return false;
	for (rlim_t number = 0; number < files.rlim_cur; number++) {
		g_autofree char *path = g_strdup_printf("/proc/%d/fd/%ju", pid, (uintmax_t)number);
		if (!g_file_test(path, G_FILE_TEST_IS_SYMLINK))
			return false;
	}
	return true;
}

static const char *why_silent(pid_t pid)
{
	return proc_status(pid).is_stopped   ? ": it is stopped"
	       : proc_differs(pid, "ns/net") ? ": it is in another network namespace"
	       : lacks_descriptors(pid)      ? ": it has no descriptor to spare"
	                                     : "";
}

static int await_connection(int listener, pid_t pid, pid_t thread, uint64_t key, GError **error)
{
	/* Pending signals of one number merge, so ours may be lost behind another command's. */
	for (unsigned signals = 0; signals < SIGNALS; signals++) {
		if (!send_signal(pid, thread, key, error))
			return -1;
		const int line = poll(&(struct pollfd){listener, POLLIN, 0}, 1, SIGNAL_MS) > 0
		                         ? admit(listener, pid)
		                         : -1;
		if (line >= 0)
			return line;
	}
	fail(error, "process %d does not answer%s", pid, why_silent(pid));
	return -1;
}

static int connect_to(pid_t pid, GError **error)
{
	const pid_t thread = find_thread(pid, error);
	if (!thread)
		return -1;
	uintptr_t key = 0;
	struct sockaddr_un address;
	const int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	int line = -1;
	if (listener >= 0 && getrandom(&key, sizeof key, 0) == sizeof key &&
	    bind(listener, (struct sockaddr *)&address, control_address(&address, key)) == 0 &&
	    listen(listener, SIGNALS) == 0)
		line = await_connection(listener, pid, thread, key, error);
	else
		fail(error, "cannot open a socket: %s", g_strerror(errno));
	if (listener >= 0)
		close(listener);
	return line;
}

static void row_clear(void *data)
{
	struct control_row *row = data;
	g_free(row->module);
	g_free(row->name);
	g_free(row->file);
}

static bool read_answer(int line, struct control_answer *answer)
{
	for (bool was_reset = false;;) {
		char packet[CONTROL_REPLY_MAX];
		struct control_reply reply;
		const char *texts[3];
		const ssize_t size = TEMP_FAILURE_RETRY(recv(line, packet, sizeof packet, 0));
		/*
		 * A process that refuses a request hangs up without reading it, which resets the
		 * connection. Its answer can still be read afterwards.
		 */
		if (size < 0 && errno == ECONNRESET && !was_reset) {
			was_reset = true;
			continue;
		}
		if (size < 0 || !control_reply_unpack(packet, (size_t)size, &reply, texts))
			return false;
		if (reply.is_end) {
			answer->result = reply.result;
			answer->reason = g_utf8_make_valid(texts[0], -1);
			return true;
		}
		const struct control_row row = {reply, g_utf8_make_valid(texts[0], -1),
		                                g_utf8_make_valid(texts[1], -1),
		                                g_utf8_make_valid(texts[2], -1)};
		g_array_append_val(answer->rows, row);
	}
}

bool control_ask(pid_t pid, const struct control_request *request, struct control_answer *answer,
                 GError **error)
{
	*answer = (struct control_answer){
	        .rows = g_array_new(FALSE, FALSE, sizeof(struct control_row))};
	g_array_set_clear_func(answer->rows, row_clear);
	const int line = connect_to(pid, error);
	if (line < 0)
		return false;
	(void)TEMP_FAILURE_RETRY(send(line, request, sizeof *request, MSG_NOSIGNAL));
	const bool is_whole = read_answer(line, answer);
	close(line);
	return is_whole || fail(error, "process %d hung up before its answer was whole", pid);
}

void control_answer_clear(struct control_answer *answer)
{
	g_clear_pointer(&answer->rows, g_array_unref);
	g_clear_pointer(&answer->reason, g_free);
}
