#include "held_descriptors.h"

#include "fd_lock.h"
#include "lttng_loading.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DESCRIPTORS = 1 << 16, VACATE_MS = 2000 };

enum use { UNUSED, OURS, OTHER, PIPE, SOCKET };
static _Atomic unsigned char uses[MAX_DESCRIPTORS];
static _Atomic uint32_t inodes[MAX_DESCRIPTORS];
static _Atomic int lowest = MAX_DESCRIPTORS, highest = -1;
static _Atomic int wanted; /* the highest number that the program has claimed */
static _Atomic unsigned pipes;
static THREAD_LOCAL int in_lttng;
static THREAD_LOCAL bool follows_buffer;

static bool is_listed(int descriptor)
{
	return descriptor >= 0 && descriptor < MAX_DESCRIPTORS && uses[descriptor];
}

static struct stat status_of(int descriptor)
{
	struct stat status = {0};
	const int error = errno;
	fstat(descriptor, &status);
	errno = error;
	return status;
}

/* A raw system call may have closed the descriptor, and the program may have reused the number. */
static bool is_intact(int descriptor)
{
	return is_listed(descriptor) &&
	       (uint32_t)status_of(descriptor).st_ino == inodes[descriptor];
}

static enum closing closing_of(int descriptor)
{
	if (!is_listed(descriptor))
		return CLOSING_ALLOWED;
	if (is_intact(descriptor))
		return in_lttng ? CLOSING_ALLOWED : CLOSING_REFUSED;
	return in_lttng ? CLOSING_FEIGNED : CLOSING_ALLOWED;
}

static int next(int first)
{
	for (int descriptor = first > lowest ? first : lowest; descriptor <= highest; descriptor++)
		if (is_intact(descriptor))
			return descriptor;
	return -1;
}

static int first_high_number(void)
{
	const int usual = loading_first_descriptor();
	return usual > wanted ? usual : wanted + 1;
}

/*
 * Skips any number that is free and yet listed. Such a number was closed without our knowledge, and
 * LTTng may still use it.
 */
static int copy_from(int descriptor, int first)
{
	int copy;
	while (is_listed(copy = fcntl(descriptor, F_DUPFD_CLOEXEC, first))) {
		close(copy);
		first = copy + 1;
	}
	return copy;
}

static int list(int descriptor, enum use use)
{
	in_lttng++;
	int moved = copy_from(descriptor, first_high_number());
	if (moved < 0 && descriptor <= STDERR_FILENO)
		moved = copy_from(descriptor, STDERR_FILENO + 1);
	if (moved >= 0)
		close(descriptor);
	else
		moved = descriptor;
	in_lttng--;
	if (moved >= MAX_DESCRIPTORS)
		return moved;
	inodes[moved] = (uint32_t)status_of(moved).st_ino;
	uses[moved] = (unsigned char)use;
	for (int low = lowest; moved < low && !atomic_compare_exchange_weak(&lowest, &low, moved);)
		continue;
	for (int top = highest;
	     moved > top && !atomic_compare_exchange_weak(&highest, &top, moved);)
		continue;
	return moved;
}

static int keep(int descriptor)
{
	return list(descriptor, OURS);
}

static void forget(int descriptor)
{
	if (is_listed(descriptor))
		uses[descriptor] = UNUSED;
}

static void release(int descriptor)
{
	in_lttng++;
	close(descriptor);
	in_lttng--;
	forget(descriptor);
}

/*
 * Shutting down LTTng's sockets makes it believe that the daemon has died. It then closes all its
 * descriptors, and connects again.
 */
static bool vacate(int descriptor)
{
	wanted = descriptor > wanted ? descriptor : wanted;
	if (uses[descriptor] == OURS)
		return true;
	for (int held = next(0); held >= 0; held = next(held + 1))
		if (uses[held] == SOCKET)
			shutdown(held, SHUT_RDWR);
	/* The limit is on the total wait, since a program may take a thousand numbers. */
	static _Atomic int waited;
	for (; uses[descriptor] && waited < VACATE_MS; waited++)
		nanosleep(&(struct timespec){.tv_nsec = 1000 * 1000}, NULL);
	return !uses[descriptor];
}

static void begin_change(void)
{
	if (!in_lttng)
		fd_lock_enter_for_program();
}

static void end_change(void)
{
	if (!in_lttng)
		fd_lock_leave_for_program();
}

const struct descriptors held_descriptors = {keep,   release,      closing_of, next,
                                             vacate, begin_change, end_change};

unsigned held_pipes_count(void)
{
	return PEEK(pipes);
}

enum consumer held_pipes_show(void)
{
	enum consumer found = CONSUMER_LISTENS;
	for (int held = lowest; held <= highest; held++) {
		if (uses[held] != PIPE)
			continue;
		found = is_intact(held) ? CONSUMER_DEAD : CONSUMER_CUT_OFF;
		if (found == CONSUMER_DEAD && poll(&(struct pollfd){.fd = held}, 1, 0) != 1)
			return CONSUMER_LISTENS; /* no error, so the other end is open */
	}
	return found;
}

EXPORT int lttng_ust_add_fd_to_tracker(int descriptor);
EXPORT void lttng_ust_delete_fd_from_tracker(int descriptor);
EXPORT void lttng_ust_lock_fd_tracker(void);
EXPORT void lttng_ust_unlock_fd_tracker(void);

/* Of LTTng's pipes, only those of streams are reported right after a buffer's file. */
int lttng_ust_add_fd_to_tracker(int descriptor)
{
	const struct stat status = status_of(descriptor);
	const bool is_of_stream = S_ISFIFO(status.st_mode) && follows_buffer;
	follows_buffer = S_ISREG(status.st_mode);
	if (!is_of_stream)
		return list(descriptor, S_ISSOCK(status.st_mode) ? SOCKET : OTHER);
	const int moved = list(descriptor, PIPE);
	pipes++;
	return moved;
}

void lttng_ust_delete_fd_from_tracker(int descriptor)
{
	forget(descriptor);
}

void lttng_ust_lock_fd_tracker(void)
{
	follows_buffer = false;
	if (!in_lttng++)
		fd_lock_enter_for_lttng();
}

void lttng_ust_unlock_fd_tracker(void)
{
	if (!--in_lttng)
		fd_lock_leave_for_lttng();
}
