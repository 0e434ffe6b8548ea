#include "ring_file.h"

#include "seccomp_filters.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { MOST_SLOTS = 1 << 26 };

void ring_file_remove(uint64_t token)
{
	g_autofree char *path = g_strdup_printf(RING_PATH, token);
	unlink(path);
}

static uint32_t slots_within_limit(void)
{
	struct rlimit size;
	getrlimit(RLIMIT_FSIZE, &size);
	return (uint32_t)MIN(MOST_SLOTS, MAX(size.rlim_cur / RING_SLOT_BYTES, 1) - 1);
}

/* The head's page is allocated now, so that no process can get SIGBUS for it. */
struct ring_file *ring_file_create(uint64_t token, bool has_slots, bool blocks)
{
	g_autofree char *path = g_strdup_printf(RING_PATH, token);
	const uint32_t slots = has_slots ? slots_within_limit() : 0;
	const int descriptor = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (descriptor < 0)
		return NULL;
	struct ring_head *head =
	        ftruncate(descriptor, ring_slot_offset(slots)) == 0 &&
	                        (errno = posix_fallocate(descriptor, 0, sizeof *head)) == 0
	                ? mmap(NULL, sizeof *head, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor,
	                       0)
	                : MAP_FAILED;
	if (head == MAP_FAILED) {
		close(descriptor);
		unlink(path);
		return NULL;
	}
	madvise(head, sizeof *head,
	        /* A helper that inherited this mapping would be taken for a descendant of the
	           program. */
	        MADV_DONTFORK);
	head->recording = token;
	head->slots = slots;
	head->blocks = blocks;
	head->filters = seccomp_filters_count();
	head->ticks.count = 1;
	head->meter.allowance = INT64_MAX / 2;
	return g_memdup2(&(struct ring_file){descriptor, token, slots, head},
	                 sizeof(struct ring_file));
}

void ring_file_free(struct ring_file *file)
{
	if (!file)
		return;
	munmap(file->head, sizeof *file->head);
	close(file->descriptor);
	ring_file_remove(file->token);
	g_free(file);
}

uint32_t ring_file_missed(const struct ring_file *file)
{
	if (!file)
		return 0;
	const struct ring_head *head = file->head;
	uint32_t missed = head->missed;
	/* If the head was overwritten, none of the other causes in it can be believed. */
	if (head->recording != file->token || missed & ~(uint32_t)WIRE_RECORDING_CAUSES ||
	    missed & WIRE_RECORDING_OVERWRITTEN)
		return WIRE_RECORDING_OVERWRITTEN;
	/*
	 * A process that got no memory for its first record also seems silent. Report only the
	 * cause.
	 */
	if (missed & (WIRE_RECORDING_SHM_FULL | WIRE_RECORDING_NO_MAPPING))
		missed &= ~(uint32_t)WIRE_RECORDING_SILENT;
	return missed | (head->was_unmapped ? WIRE_RECORDING_NO_MAPPING : 0U);
}

void ring_file_read(const struct ring_file *file, int64_t offset, void *bytes, size_t size)
{
	const ssize_t got = pread(file->descriptor, bytes, size, offset);
	memset((char *)bytes + MAX(got, 0), 0, size - (size_t)MAX(got, 0));
}

void ring_file_write(const struct ring_file *file, int64_t offset, const void *bytes, size_t size)
{
	(void)!pwrite(file->descriptor, bytes, size, offset);
}

static void replace_page(G_GNUC_UNUSED int signal, siginfo_t *info, G_GNUC_UNUSED void *context)
{
	const uintptr_t size = (uintptr_t)getpagesize();
	if (info->si_code > 0)
		(void)!mmap((void *)((uintptr_t)info->si_addr & -size), size,
		            PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

void ring_file_survive_truncation(void)
{
	sigset_t one;
	sigemptyset(&one);
	sigaddset(&one, SIGBUS);
	sigaction(SIGBUS, &(struct sigaction){.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO},
	          NULL);
	pthread_sigmask(SIG_UNBLOCK, &one, NULL);
}
