#include "copy.h"

#include "base/libc.h"
#include "base/mappings.h"
#include "base/memory.h"
#include "base/process.h"
#include "format/ticks.h"
#include "libgc/libgc.h"
#include "seccomp_filters.h"
#include "trace/output.h"
#include "trace/ring_writer.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum {
	MESSAGES = 32,
	WAIT_MS = 20,
	/* The limit counts waits, because time also passes while the whole job is suspended. */
	WAITS_WITHOUT_WORK = 2000 / WAIT_MS,
	/* The processor time that may pass between two messages. The second part is for marking. */
	LEAST_WORK_SECONDS = 4,
	WORK_NS_PER_HEAP_BYTE = 60,
};

/* The memory that the copy shares with the program. */
static struct channel {
	_Atomic uint32_t written, read; /* counts of messages */
	_Atomic uint32_t doorbell;      /* changes when the program has something to see */
	_Atomic enum copy_fate fate;
	struct copy_message messages[MESSAGES];
} * channel;

/* A mapping that a copy must not use as the program does, with the fate of a copy that tries. */
struct fence {
	struct span span;
	enum copy_fate fate;
};

static struct {
	struct region all;
	size_t count;
	bool saw_mappings;
} fences;

static pid_t child;
static bool is_copy, is_reaped, holds_message;

static bool has_flag(const struct mapping *mapping, const char *flag)
{
	return strstr(mapping->flags, flag);
}

/* Returns true, which ends the search, if memory ran out. */
static bool note_fence(const struct mapping *mapping, __attribute__((unused)) void *unused)
{
	const bool is_uncopied = has_flag(mapping, " dc") || has_flag(mapping, " wf"),
	           is_shared = has_flag(mapping, " sh") && has_flag(mapping, " wr");
	fences.saw_mappings = true;
	if (!(is_uncopied || is_shared) || span_contains(mapping->span, &wiped_on_fork))
		return false;
	if (!region_reserve(&fences.all, (fences.count + 1) * sizeof(struct fence)))
		return true;
	((struct fence *)fences.all.start)[fences.count++] =
	        (struct fence){mapping->span, is_uncopied ? COPY_UNCOPIED : COPY_SHARED};
	return false;
}

static const struct fence *fence_around(const void *address)
{
	const struct fence *all = fences.all.start;
	for (size_t i = 0; i < fences.count; i++)
		if (span_contains(all[i].span, address))
			return &all[i];
	return NULL;
}

/*
 * Memory that was not copied becomes unreadable. Otherwise it would read as zeros, or as whatever
 * is mapped there next, and the snapshot would lack what it holds without anyone knowing.
 */
static void raise_fences(void)
{
	const struct fence *all = fences.all.start;
	for (size_t i = 0; i < fences.count; i++) {
		void *start = (void *)all[i].span.start;
		const size_t size = all[i].span.end - all[i].span.start;
		if (all[i].fate == COPY_SHARED
		            ? mprotect(start, size, PROT_READ) != 0
		            : mmap(start, size, PROT_NONE,
		                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1,
		                   0) == MAP_FAILED)
			copy_exit(all[i].fate);
	}
}

/* In incremental mode, libgc may have write-protected its heap to learn which pages change. */
static void on_fault(int signal, siginfo_t *info, __attribute__((unused)) void *context)
{
	const struct fence *fence = signal == SIGSEGV ? fence_around(info->si_addr) : NULL;
	const uintptr_t page = (uintptr_t)getpagesize();
	if (fence || signal != SIGSEGV || !libgc.GC_is_incremental_mode() ||
	    !libgc.GC_is_heap_ptr(info->si_addr) ||
	    mprotect((void *)((uintptr_t)info->si_addr & -page), page, PROT_READ | PROT_WRITE) != 0)
		copy_exit(fence ? fence->fate : COPY_CRASHED);
}

/* None of the program's handlers may run, and the kernel is not to log a crash. */
static void catch_faults(void)
{
	static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, SIGABRT};
	static const struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
	sigset_t others;
	sigfillset(&others);
	for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
		libc()->sigaction(faults[i], &action, NULL);
		sigdelset(&others, faults[i]);
	}
	pthread_sigmask(SIG_SETMASK, &others, NULL);
}

/*
 * In incremental mode libgc may write to the program's own file in /proc, to clear its dirty bits,
 * and aborts if that fails. The low descriptors then lead to /dev/null.
 */
static void close_files(void)
{
	enum { LOW_DESCRIPTORS = 1024 };
	struct rlimit limit = {0};
	if (kernel_call(SYS_close_range, 0, UINT32_MAX, 0) != 0)
		getrlimit(RLIMIT_NOFILE, &limit);
	for (rlim_t file = 0; file < limit.rlim_cur; file++)
		kernel_call(SYS_close, file);
	if (libgc.GC_is_incremental_mode() && open("/dev/null", O_RDWR) == 0)
		for (int file = 1; file < LOW_DESCRIPTORS; file++)
			kernel_call(SYS_dup, 0);
}

/* If memory runs short, the kernel is to kill the copy and not the program. */
static void volunteer_for_oom_killer(void)
{
	const int file = open("/proc/self/oom_score_adj", O_WRONLY);
	kernel_call(SYS_write, file, "1000", strlen("1000"));
	kernel_call(SYS_close, file);
}

static void become_copy(void)
{
	is_copy = true;
	catch_faults();
	output_abandon();
	close_files();
	volunteer_for_oom_killer();
	process_become_copy();
	raise_fences();
}

static enum copy_fate clean_up(enum copy_fate fate)
{
	if (channel)
		munmap(channel, sizeof *channel);
	channel = NULL;
	region_release(&fences.all);
	fences = (__typeof__(fences)){0};
	return fate;
}

/*
 * After unshare(CLONE_NEWPID), the first child is the new namespace's init, and ends it by exiting.
 * Until that child exists, some kernels show no namespace for children.
 */
static bool has_other_namespace_for_children(void)
{
	struct stat own, children;
	return stat("/proc/thread-self/ns/pid", &own) == 0 &&
	       (stat("/proc/thread-self/ns/pid_for_children", &children) != 0 ||
	        children.st_ino != own.st_ino);
}

/* A filter that was installed before an exec is one that no hook of this program has seen. */
enum copy_fate copy_foresee(void)
{
	const struct ring_head *head = ring_connect();
	if (process_is_sandboxed() || (head && seccomp_filters_count() > head->filters))
		return COPY_SANDBOXED;
	return has_other_namespace_for_children() ? COPY_NEW_NAMESPACE : COPY_RUNNING;
}

enum copy_fate copy_make(void)
{
	static sigset_t all, before; /* static, because a fiber's stack may be small */
	if (mappings_find_with_flags(note_fence, NULL))
		return clean_up(COPY_REFUSED);
	if (!fences.saw_mappings)
		return clean_up(COPY_NO_PROC);
	/* The copy starts on this stack, before it could protect anything. */
	if (fence_around(FRAME))
		return clean_up(fence_around(FRAME)->fate);
	void *shared = mmap(NULL, sizeof *channel, PROT_READ | PROT_WRITE,
	                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		return clean_up(COPY_REFUSED);
	channel = shared;
	is_reaped = holds_message = false;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	if ((child = process_copy()) == 0)
		become_copy();
	else
		pthread_sigmask(SIG_SETMASK, &before, NULL);
	return child < 0 ? clean_up(COPY_REFUSED) : COPY_RUNNING;
}

bool copy_is_this_process(void)
{
	return is_copy;
}

static uint64_t work_of_copy(void)
{
	clockid_t clock;
	return clock_getcpuclockid(child, &clock) == 0 ? clock_read(clock) : 0;
}

static void settle_fate(enum copy_fate fate)
{
	atomic_compare_exchange_strong(&channel->fate, &(enum copy_fate){COPY_RUNNING}, fate);
}

/* A copy hangs if it needs a lock that another thread held, since it does not have that thread. */
static void await_message(void)
{
	const uint64_t most_work = LEAST_WORK_SECONDS * UINT64_C(1000000000) +
	                           WORK_NS_PER_HEAP_BYTE * libgc.GC_get_heap_size();
	uint64_t first_work = 0, last_work = 0;
	for (unsigned idle = 0;;) {
		const uint32_t doorbell = channel->doorbell;
		if (channel->written != channel->read || channel->fate != COPY_RUNNING)
			return;
		futex_wait(&channel->doorbell, doorbell, WAIT_MS);
		if (channel->doorbell != doorbell)
			continue;
		/* A thread of the program that waits with __WALL may have reaped the copy. */
		is_reaped = waitpid(child, NULL, WNOHANG | __WALL) != 0;
		const uint64_t work = is_reaped ? last_work : work_of_copy();
		first_work = first_work ? first_work : work;
		idle = work != last_work ? 0 : idle + (errno == ETIMEDOUT);
		last_work = work;
		if (is_reaped || idle == WAITS_WITHOUT_WORK || work > first_work + most_work)
			settle_fate(is_reaped ? COPY_CRASHED : COPY_HUNG);
	}
}

const struct copy_message *copy_receive(void)
{
	if (holds_message && channel->written - channel->read++ == MESSAGES)
		futex_wake(&channel->read);
	await_message();
	holds_message = channel->written != channel->read;
	return holds_message ? &channel->messages[channel->read % MESSAGES] : NULL;
}

enum copy_fate copy_reap(void)
{
	const enum copy_fate fate = channel->fate;
	if (fate == COPY_HUNG)
		kill(child, SIGKILL);
	while (!is_reaped && waitpid(child, NULL, __WALL) < 0 && errno == EINTR)
		continue;
	return clean_up(fate);
}

static void ring_doorbell(void)
{
	channel->doorbell++;
	futex_wake(&channel->doorbell);
}

void copy_send(uint32_t kind, uint64_t number, const void *bytes, uint32_t length)
{
	for (uint32_t read; channel->written - (read = channel->read) == MESSAGES;)
		futex_wait(&channel->read, read, WAIT_MS);
	struct copy_message *message = &channel->messages[channel->written % MESSAGES];
	message->kind = kind;
	message->number = number;
	message->length = length;
	if (length)
		memcpy(message->words, bytes, length);
	channel->written++;
	ring_doorbell();
}

void copy_exit(enum copy_fate fate)
{
	settle_fate(fate);
	ring_doorbell();
	for (;;)
		kernel_call(SYS_exit_group, 0);
}
