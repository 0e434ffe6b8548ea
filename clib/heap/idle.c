/*
 * Only the thread itself can show libgc its registers, and a program with one thread takes no lock
 * in libgc. So it gets a signal, if it is in a system call that can be begun again with the same
 * effect. The kernel does that for some calls; the handler does it for the rest.
 */
#include "idle.h"

#include "births/unwind_cache.h"
#include "deaths/census.h"
#include "libgc.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <ucontext.h>
#include <unistd.h>

#define IDLE "the program is not allocating, and "

#ifdef __x86_64__

enum {
	SYSCALL_BYTES = 2,
	MOVE_TO_EAX = 0xb8, /* an instruction of five bytes */
	SHORT_WAIT_MS = 1000,
	POLL_NS = 1000 * 1000,
	DELIVERY_POLLS = 1000,
};

struct system_call {
	unsigned long number, arguments[6], stack, next_instruction;
};

static struct system_call waiting;
static void (*errand)(void);
static _Atomic enum { SENT, RUNNING, DONE, REFUSED } stage;

static bool read_main_thread(const char *file, char *text, size_t size)
{
	char path[64];
	(void)snprintf(path, sizeof path, "/proc/self/task/%d/%s", getpid(), file);
	const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t length = descriptor < 0 ? -1 : read(descriptor, text, size - 1);
	if (descriptor >= 0)
		close(descriptor);
	text[length < 0 ? 0 : length] = '\0';
	return length > 0;
}

static bool read_system_call(struct system_call *call)
{
	unsigned long fields[sizeof *call / sizeof(long)];
	char text[256], *at = text, *end;
	read_main_thread("syscall", text, sizeof text);
	for (size_t i = 0; i < sizeof fields / sizeof *fields; i++, at = end) {
		fields[i] = strtoul(at, &end, 0);
		if (end == at)
			return false;
	}
	memcpy(call, fields, sizeof fields);
	return true;
}

/* The thread may have gone on since, so the time is read as another process's would be. */
static bool is_short(unsigned long address)
{
	struct timespec time;
	return process_vm_readv(getpid(), &(struct iovec){&time, sizeof time}, 1,
	                        &(struct iovec){(void *)address, sizeof time}, 1,
	                        0) == sizeof time &&
	       time.tv_sec + (time.tv_nsec > 0) <= SHORT_WAIT_MS / 1000;
}

/* A time limit that the kernel does not count down starts afresh, so it must be a short one. */
static bool can_begin_again(const struct system_call *call)
{
	const unsigned long *argument = call->arguments;
	switch (call->number) {
	case SYS_read:
	case SYS_readv:
	case SYS_accept:
	case SYS_accept4:
	case SYS_wait4:
	case SYS_waitid:
	case SYS_pause:
	case SYS_select:
	case SYS_pselect6:
	case SYS_ppoll:
		return true;
	case SYS_recvfrom:
		return !(argument[3] & MSG_WAITALL);
	case SYS_recvmsg:
		return !(argument[2] & MSG_WAITALL);
	case SYS_poll:
		return (int)argument[2] <= SHORT_WAIT_MS;
	case SYS_epoll_wait:
	case SYS_epoll_pwait:
		return (int)argument[3] <= SHORT_WAIT_MS;
	case SYS_clock_nanosleep:
		return argument[1] & TIMER_ABSTIME || argument[2] == argument[3] ||
		       is_short(argument[2]);
	case SYS_futex:
		return ((int)argument[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET;
	default:
		return false;
	}
}

/* Under any other of libgc's functions, the thread may hold its lock or be waiting for it. */
static bool is_in_program(void)
{
	static struct stack_capture stack;
	if (self.activity != IN_PROGRAM || self.collecting || self.finalizing)
		return false;
	unwind_stack(&stack);
	for (uint32_t i = 0; i < stack.depth; i++)
		if (libgc_contains((const void *)stack.frames[i]) &&
		    !span_contains(libgc.joining, (const void *)stack.frames[i]))
			return false;
	return census_stack_bottom() != 0;
}

/* Whether a signal of the program's came meanwhile that would have ended the wait. */
static bool is_cut_short(const ucontext_t *context, bool kernel_restarts)
{
	sigset_t pending;
	struct sigaction action;
	sigpending(&pending);
	for (int signal = 1; signal < NSIG; signal++)
		if (sigismember(&pending, signal) == 1 &&
		    !sigismember(&context->uc_sigmask, signal) &&
		    sigaction(signal, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
		    action.sa_handler != SIG_IGN &&
		    !(kernel_restarts && action.sa_flags & SA_RESTART))
			return true;
	return false;
}

/* The thread may have entered another call since we looked. Its code then has the number. */
static bool number_of_failed_call(const greg_t *registers, bool as_seen, uint32_t *number)
{
	const uint8_t *next = (const uint8_t *)registers[REG_RIP];
	*number = (uint32_t)waiting.number;
	if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP])
		return false;
	if (!as_seen)
		memcpy(number, next - SYSCALL_BYTES - sizeof *number, sizeof *number);
	return as_seen || next[-SYSCALL_BYTES - (int)sizeof *number - 1] == MOVE_TO_EAX;
}

/* The instruction that makes a system call leaves the address of the next one in RCX. */
static void on_signal(int signal, siginfo_t *information, void *interrupted)
{
	(void)signal, (void)information;
	const int error = errno;
	greg_t *registers = ((ucontext_t *)interrupted)->uc_mcontext.gregs;
	const greg_t next = (greg_t)waiting.next_instruction;
	const bool as_seen =
	        registers[REG_RSP] == (greg_t)waiting.stack && registers[REG_RCX] == next;
	const bool restarted = as_seen && registers[REG_RIP] == next - SYSCALL_BYTES;
	uint32_t number;
	const bool failed = number_of_failed_call(registers, as_seen, &number);
	stage = RUNNING;
	const bool safe = as_seen && (restarted || failed) && is_in_program();
	if (safe)
		errand();
	if (restarted && is_cut_short(interrupted, true)) {
		registers[REG_RIP] = next;
		registers[REG_RAX] = -EINTR;
	} else if (failed && !is_cut_short(interrupted, false)) {
		registers[REG_RIP] -= SYSCALL_BYTES;
		registers[REG_RAX] = number;
	}
	stage = safe ? DONE : REFUSED;
	errno = error;
}

/* One that the program neither handles nor blocks, or 0. */
static int spare_signal(void)
{
	char status[4096];
	const char *line = read_main_thread("status", status, sizeof status)
	                           ? strstr(status, "\nSigBlk:")
	                           : NULL;
	const uint64_t blocked = line ? strtoull(line + strlen("\nSigBlk:"), NULL, 16) : UINT64_MAX;
	struct sigaction action;
	for (int signal = SIGRTMAX; signal >= SIGRTMIN; signal--)
		if (!(blocked >> (signal - 1) & 1) && sigaction(signal, NULL, &action) == 0 &&
		    action.sa_handler == SIG_DFL)
			return signal;
	return 0;
}

/* Another thread may be collecting, and an incremental collector learns of writes by their faults.
 */
static void handle(int signal)
{
	struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
	sigfillset(&action.sa_mask);
	sigdelset(&action.sa_mask, libgc.GC_get_suspend_signal());
	sigdelset(&action.sa_mask, SIGSEGV);
	sigdelset(&action.sa_mask, SIGBUS);
	sigaction(signal, &action, NULL);
}

static void wait_for_handler(void)
{
	for (int polls = 0; stage == RUNNING || (stage == SENT && polls < DELIVERY_POLLS); polls++)
		nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
}

const char *idle_interrupt(void (*work)(void))
{
	const int signal = spare_signal();
	if (!signal)
		return IDLE "its main thread blocks or handles every signal that gclife could use";
	handle(signal);
	errand = work;
	stage = SENT;
	const bool can = read_system_call(&waiting) && can_begin_again(&waiting);
	if (can && tgkill(getpid(), getpid(), signal) == 0)
		wait_for_handler();
	sigaction(signal, &(struct sigaction){.sa_handler = SIG_IGN},
	          NULL); /* drops a pending one */
	sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
	if (!can)
		return IDLE "its main thread is not in a wait that could go on unchanged after an "
		            "interruption; make it do some work, and ask again";
	return stage == DONE ? NULL
	                     : IDLE "its main thread waits within libgc, or on another stack";
}

#else

const char *idle_interrupt(void (*work)(void))
{
	(void)work;
	return IDLE "gclife interrupts a wait only on x86-64; make it do some work, and ask again";
}

#endif
