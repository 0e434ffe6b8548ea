#include "holder.h"

#include "recorder/proc.h"
#include "sleepers.h"

#include <elf.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
	STOP_PATIENCE_US = 5 * G_USEC_PER_SEC,
	TRANSFER_PATIENCE_US = G_USEC_PER_SEC,
	POLL_US = 1000,
};

struct held_thread {
	pid_t id;
	enum { UNTOUCHED, INTERRUPTED, STOPPED, LEFT_RUNNING, GONE } state;
	struct sleeper sleeper;
	struct image_thread seen;
	struct timeout_argument timeout;
	int64_t deadline; /* of its repeated call, if we must shorten the timeout; or else 0 */
};

struct holder {
	pid_t pid;
	GArray *threads;
	GHashTable *known;
	int error;
};

#define FOR_EACH_HELD(thread, holder)                                                              \
	for (struct held_thread *thread = (void *)(holder)->threads->data;                         \
	     thread <                                                                              \
	     (struct held_thread *)(void *)(holder)->threads->data + (holder)->threads->len;       \
	     thread++)

static void describe(struct held_thread *thread)
{
	const struct proc_status status = proc_status(thread->id);
	thread->seen.id = (uint32_t)status.own_pid;
	g_strlcpy(thread->seen.name, status.name, sizeof thread->seen.name);
	thread->state = status.has_ended ? GONE : UNTOUCHED;
}

/* Returns true if it found a thread that was not known. */
static bool list_threads(struct holder *holder)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", holder->pid);
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	const unsigned before = holder->threads->len;
	for (const char *name; folder && (name = g_dir_read_name(folder));) {
		struct held_thread thread = {.id = (pid_t)g_ascii_strtoll(name, NULL, 10)};
		if (!g_hash_table_add(holder->known, GINT_TO_POINTER(thread.id)))
			continue;
		describe(&thread);
		thread.sleeper = sleeper_of(thread.id);
		if (sleeper_timeout(thread.sleeper.call).index >= 0)
			sleeper_find_start(thread.id, &thread.sleeper);
		g_array_append_val(holder->threads, thread);
	}
	return holder->threads->len > before;
}

static bool has_transfer(const struct holder *holder)
{
	FOR_EACH_HELD (thread, holder)
		if (sleeper_is_in_transfer(thread->id, &thread->sleeper))
			return true;
	return false;
}

/* Lists the threads at a moment when none is in a transfer, if one comes soon. */
static void list_threads_between_transfers(struct holder *holder)
{
	const int64_t deadline = g_get_monotonic_time() + TRANSFER_PATIENCE_US;
	while (list_threads(holder) && has_transfer(holder) && g_get_monotonic_time() < deadline) {
		g_array_set_size(holder->threads, 0);
		g_hash_table_remove_all(holder->known);
		g_usleep(POLL_US);
	}
}

/* ptrace refuses a thread that is ending with EPERM, as if we lacked permission. */
static void interrupt(struct holder *holder, struct held_thread *thread)
{
	const struct sleeper now = sleeper_of(thread->id);
	if (sleeper_is_in_transfer(thread->id, &now)) {
		thread->state = LEFT_RUNNING;
		thread->seen.was_left_running = true;
		registers_set_stack(&thread->seen.registers, now.stack);
		return;
	}
	thread->sleeper.call = now.call;
	*thread->sleeper.arguments = now.call < 0 ? UINTPTR_MAX : *now.arguments;
	if (ptrace(PTRACE_SEIZE, thread->id, 0, 0) == 0 &&
	    ptrace(PTRACE_INTERRUPT, thread->id, 0, 0) == 0) {
		thread->state = INTERRUPTED;
		return;
	}
	const int error = errno;
	thread->state = GONE;
	if (error != ESRCH && !proc_status(thread->id).has_ended)
		holder->error = error;
}

static void read_registers(struct held_thread *thread)
{
	static const uint32_t sets[] = {NT_PRSTATUS, NT_FPREGSET, NT_ARM_TLS};
	for (size_t i = 0; i < G_N_ELEMENTS(sets); i++) {
		struct registers bytes;
		struct iovec room = {&bytes, sizeof bytes};
		if (ptrace(PTRACE_GETREGSET, thread->id, sets[i], &room) == 0)
			registers_take(&thread->seen.registers, sets[i], &bytes, room.iov_len);
	}
}

static void write_registers(struct held_thread *thread)
{
	struct user_regs_struct *general = &thread->seen.registers.general;
	ptrace(PTRACE_SETREGSET, thread->id, NT_PRSTATUS,
	       &(struct iovec){general, sizeof *general});
}

static bool peek(const struct held_thread *thread, uintptr_t address, void *into, size_t size)
{
	return process_vm_readv(thread->id, &(struct iovec){into, size}, 1,
	                        &(struct iovec){(void *)address, size}, 1, 0) == (ssize_t)size;
}

/* Returns the timeout of the thread's call in microseconds, or 0 if it has none or a huge one. */
static int64_t read_timeout(struct held_thread *thread)
{
	const uintptr_t argument =
	        *registers_argument(&thread->seen.registers, thread->timeout.index);
	struct timespec time;
	if (!thread->timeout.is_timespec)
		return (int64_t)MAX((int)argument, 0) * 1000;
	if (!peek(thread, argument, &time, sizeof time) || time.tv_sec > INT32_MAX)
		return 0;
	return time.tv_sec * G_USEC_PER_SEC + (time.tv_nsec + 999) / 1000;
}

/*
 * Has the thread repeat a call that the stop made fail. A repeated call would wait for its whole
 * timeout again, so the rest of the timeout is put in its place if the code is known not to notice.
 */
static void mend_call(struct held_thread *thread)
{
	struct registers *registers = &thread->seen.registers;
	const uintptr_t code = registers_instruction(registers);
	const long call = registers_repeat_call(registers, *thread->sleeper.arguments);
	if (call < 0)
		return;
	write_registers(thread);
	thread->timeout = sleeper_timeout(call);
	const int64_t timeout = thread->timeout.index < 0 ? 0 : read_timeout(thread);
	uint8_t following[CODE_BYTES];
	if (timeout <= 0 || !peek(thread, code, following, sizeof following) ||
	    !registers_code_forgets_arguments(following))
		return;
	const bool knows_start =
	        thread->sleeper.began && sleeper_slept_until_stop(thread->id, &thread->sleeper);
	thread->deadline = (knows_start ? thread->sleeper.began : g_get_monotonic_time()) + timeout;
}

/*
 * WNOWAIT leaves a signal that the thread was about to get with the thread. If the process was
 * stopped already, its calls failed because of that, and stay so.
 */
static void look_at(struct held_thread *thread)
{
	siginfo_t news = {0};
	const bool is_ours = waitid(P_PID, (id_t)thread->id, &news,
	                            WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
	if (is_ours && !news.si_pid) {
		thread->state = proc_status(thread->id).has_ended ? GONE : INTERRUPTED;
		return;
	}
	thread->state = is_ours && news.si_code == CLD_TRAPPED ? STOPPED : GONE;
	if (thread->state != STOPPED)
		return;
	read_registers(thread);
	const bool was_stopped =
	        news.si_status >> 8 == PTRACE_EVENT_STOP && (news.si_status & 0xff) != SIGTRAP;
	if (!was_stopped)
		mend_call(thread);
}

static void await_stops(struct holder *holder)
{
	const int64_t deadline = g_get_monotonic_time() + STOP_PATIENCE_US;
	sigset_t news;
	sigemptyset(&news);
	sigaddset(&news, SIGCHLD);
	for (bool is_waiting = true; is_waiting;) {
		is_waiting = false;
		FOR_EACH_HELD (thread, holder) {
			if (thread->state == INTERRUPTED)
				look_at(thread);
			is_waiting |= thread->state == INTERRUPTED;
		}
		if (is_waiting && g_get_monotonic_time() > deadline) {
			holder->error = ETIMEDOUT;
			return;
		}
		if (is_waiting)
			sigtimedwait(&news, NULL, &(struct timespec){.tv_nsec = POLL_US * 1000L});
	}
}

/* A thread that still runs may start another, so the list is read until it has no new one. */
static void stop_all(struct holder *holder)
{
	do {
		FOR_EACH_HELD (thread, holder)
			if (thread->state == UNTOUCHED && !holder->error)
				interrupt(holder, thread);
		await_stops(holder);
	} while (!holder->error && list_threads(holder));
}

static void answer(const struct holder *holder, int64_t began)
{
	struct holder_answer head = {holder->error, 0, began};
	FILE *out = fdopen(dup(STDIN_FILENO), "w");
	FOR_EACH_HELD (thread, holder)
		head.threads += thread->state != GONE;
	if (!out)
		return;
	(void)fwrite(&head, sizeof head, 1, out);
	FOR_EACH_HELD (thread, holder)
		if (thread->state != GONE)
			(void)fwrite(&thread->seen, sizeof thread->seen, 1, out);
	(void)fclose(out);
}

/*
 * The program may use its own timespec again, so a new one is put below the stack pointer, where a
 * signal's frame would go.
 */
static void shorten_timeout(struct held_thread *thread)
{
	struct registers *registers = &thread->seen.registers;
	const int64_t rest = MAX(thread->deadline - g_get_monotonic_time(), 0);
	struct timespec time = {rest / G_USEC_PER_SEC, rest % G_USEC_PER_SEC * 1000};
	const uintptr_t place = (registers_stack(registers) - registers_red_zone - sizeof time) /
	                        sizeof time * sizeof time;
	if (thread->timeout.is_timespec &&
	    process_vm_writev(thread->id, &(struct iovec){&time, sizeof time}, 1,
	                      &(struct iovec){(void *)place, sizeof time}, 1, 0) != sizeof time)
		return;
	*registers_argument(registers, thread->timeout.index) =
	        thread->timeout.is_timespec ? place : (uint64_t)(rest + 999) / 1000;
	write_registers(thread);
}

int holder_program(const char *pid)
{
	g_autoptr(GArray) threads = g_array_new(FALSE, FALSE, sizeof(struct held_thread));
	g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
	struct holder holder = {(pid_t)g_ascii_strtoll(pid ? pid : "", NULL, 10), threads, known,
	                        0};
	char order;
	if (read(STDIN_FILENO, &order, 1) != 1)
		return EXIT_FAILURE;
	list_threads_between_transfers(&holder);
	const int64_t began = g_get_monotonic_time();
	stop_all(&holder);
	answer(&holder, began);
	while (!holder.error && read(STDIN_FILENO, &order, 1) > 0)
		continue;
	FOR_EACH_HELD (thread, &holder)
		if (thread->deadline)
			shorten_timeout(thread);
	return EXIT_SUCCESS;
}
