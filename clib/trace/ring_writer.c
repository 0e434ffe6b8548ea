#include "ring_writer.h"

#include "base/environment.h"
#include "base/process.h"
#include "base/settings.h"
#include "kernel.h"
#include "libgc/libgc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
	WAIT_MS = 10,
	WAITS_WITHOUT_HEARTBEAT = 3000 / WAIT_MS,
	/* This must outlast the recorder, which may wait ten seconds for LTTng, twice. */
	WAITS_WITHOUT_PROGRESS = 25000 / WAIT_MS,
	WAITS_FOR_SAMPLE = 3000 / WAIT_MS,
	WAITS_FOR_SAMPLE_WITHOUT_HEARTBEAT = 500 / WAIT_MS,
	WAITS_FOR_MODULES = 250 / WAIT_MS,
	KEPT_FOR_NAMES = RING_BYTES / 8,
	PAGES_AT_ONCE = 32 * 1024,
};

static struct ring_head *head;
static uint32_t slot_limit;
static char paths[2][64];
static bool is_forked;
/* The pid namespace of the process with this id, or 0 while it is not known. */
static uint64_t pid_space;
static pid_t pid_space_owner;
static unsigned forks_since_look;

/*
 * The process's private state. Some fields have copies in the shared memory, but those copies are
 * never read back, because a faulty program could overwrite them.
 */
static struct {
	struct ring_slot *slot;
	int64_t offset;
	uint32_t written, logs;
	uint32_t allocated; /* how many bytes at the start of the ring are backed by pages */
	uint32_t stalled_at;
	uint32_t module_end; /* the value of `written` after the latest module, or 0 */
	uint64_t freed_time; /* in the latest RECORD_FREED */
	bool is_stalled, has_lost;
	char *chunks[RING_CHUNKS];
} ring;

/*
 * Maps part of the ring's file, but only if this user owns it. Another owner could truncate the
 * file, and so raise SIGBUS in this process. If the head cannot be mapped, the recorder is told
 * through a write to the file.
 */
static void *map_by_path(const char *path, int64_t offset, size_t size)
{
	const int file = process_is_sandboxed() ? -1 : open(path, O_RDWR | O_CLOEXEC | O_NONBLOCK);
	if (file < 0)
		return NULL;
	struct stat status;
	const bool is_ours = fstat(file, &status) == 0 && status.st_uid == geteuid() &&
	                     S_ISREG(status.st_mode) && status.st_size >= offset + (int64_t)size;
	void *start = is_ours ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset)
	                      : MAP_FAILED;
	uint64_t recording = 0;
	if (is_ours && start == MAP_FAILED && !head &&
	    pread(file, &recording, sizeof recording, offsetof(struct ring_head, recording)) > 0 &&
	    recording == settings.recording)
		(void)!pwrite(file, &(bool){true}, sizeof(bool),
		              offsetof(struct ring_head, was_unmapped));
	kernel_call(SYS_close, file);
	return start == MAP_FAILED ? NULL : start;
}

/*
 * Maps part of the ring's file by duplicating the mapping of the head, and moving the duplicate to
 * another offset. That needs no descriptor or path, so it works after chroot or setuid. Some
 * emulators do not support it, and the file is then opened by its path.
 */
static void *map(int64_t offset, size_t size)
{
	if (process_is_sandboxed())
		return NULL;
	void *start = mremap(head, 0, size, MREMAP_MAYMOVE);
	if (start != MAP_FAILED &&
	    remap_file_pages(start, size, 0, (size_t)(offset / getpagesize()), MAP_NONBLOCK) == 0)
		return start;
	if (start != MAP_FAILED)
		munmap(start, size);
	return map_by_path(*paths, offset, size);
}

/*
 * Allocates the pages of a range in advance, because the first write to a page raises SIGBUS if
 * /dev/shm is full. Linux before 5.14 fails with EINVAL, and success is then assumed.
 */
static bool allocate(void *start, size_t size)
{
	const size_t lead = (uintptr_t)start % (size_t)getpagesize();
	return madvise((char *)start - lead, lead + size, MADV_POPULATE_WRITE) == 0 ||
	       errno == EINVAL;
}

/* The second path, from the environment, serves a process that sees a different /dev/shm. */
static void map_head(void)
{
	const char *descriptor = environment_get(WIRE_ENV_RING);
	(void)snprintf(paths[0], sizeof *paths, RING_PATH, settings.recording);
	(void)snprintf(paths[1], sizeof *paths, "%s", descriptor ? descriptor : "");
	for (size_t i = 0; i < 2 && !head; i++)
		head = map_by_path(paths[i], 0, RING_HEAD_BYTES);
	if (head && head->recording != settings.recording) {
		munmap(head, RING_HEAD_BYTES);
		head = NULL;
	}
	slot_limit = head ? head->slots : 0;
}

struct ring_head *ring_connect(void)
{
	if (!*paths[0] && settings.recording)
		map_head();
	if (head && libgc.version)
		ring_set_name(&head->libgc_user, program_invocation_name);
	return head;
}

/*
 * The file in /dev/shm only has to exist. Another user's program may not open it, but such a
 * program is still traced, because it loads LTTng itself.
 */
void ring_note_start(const struct program *program)
{
	if (!head || process_is_sandboxed())
		return;
	const int error = errno;
	ring_note_program(head, program);
	if (!environment_can_carry())
		head->missed |= WIRE_RECORDING_NO_RUNTIME;
	else if (access(paths[0], F_OK) != 0 && access(paths[1], W_OK) != 0)
		head->missed |= WIRE_RECORDING_NO_RING;
	errno = error;
}

/* Returns the flag that describes why allocate() has just failed. */
static uint32_t why_no_pages(void)
{
	return errno == ENOMEM ? WIRE_RECORDING_NO_MAPPING : WIRE_RECORDING_SHM_FULL;
}

/*
 * Looking into /proc is slow in a new process. A child that sees its parent under the parent's own
 * id is in the same namespace, because a parent outside the namespace has the id 0.
 */
static uint64_t own_pid_space(void)
{
	struct stat space;
	if (!pid_space || getppid() != pid_space_owner)
		pid_space = stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
	pid_space_owner = getpid();
	forks_since_look = 0;
	return pid_space;
}

void ring_open(uint64_t identity, uint64_t next_id)
{
	ring_close();
	const uint32_t index = head->claimed++;
	ring.offset = ring_slot_offset(index);
	struct ring_slot *slot = index < slot_limit ? map(ring.offset, RING_LOGS_AT) : NULL;
	if (slot && allocate(slot, sizeof *slot)) {
		slot->identity = identity;
		slot->pid_space = own_pid_space();
		slot->pid = getpid();
		slot->next_id = next_id;
		slot->state = RING_OPEN;
		ring.slot = slot;
		return;
	}
	head->missed |= slot                     ? why_no_pages()
	                : index >= slot_limit    ? WIRE_RECORDING_NO_SLOT
	                : process_is_sandboxed() ? WIRE_RECORDING_SANDBOXED
	                                         : WIRE_RECORDING_NO_MAPPING;
	if (slot)
		munmap(slot, RING_LOGS_AT);
}

/* The slot stays mapped, because other threads may still be writing to their logs. */
void ring_close(void)
{
	if (ring.slot)
		ring.slot->state = RING_CLOSED;
	memset(&ring, 0, offsetof(__typeof__(ring), chunks));
}

void ring_forget(void)
{
	if (ring.slot)
		munmap(ring.slot, RING_LOGS_AT);
	for (uint32_t i = 0; i * RING_LOGS_IN_CHUNK < ring.logs; i++)
		munmap(ring.chunks[i], RING_CHUNK_BYTES);
	ring.slot = NULL;
	is_forked = true;
	if (++forks_since_look > 1)
		pid_space = 0;
	ring_close();
}

void ring_foretell(enum wire_obstacle fate)
{
	struct ring_slot *slot = ring.slot;
	if (slot && process_is_own())
		slot->fate = fate;
}

/* If the recorder does not answer, later processes do not wait for it until it is back. */
void ring_end_sampling(void)
{
	struct ring_slot *slot = ring.slot;
	if (!slot || slot->sampling == RING_NOT_SAMPLED)
		return;
	const int error = errno;
	if (head->has_sampler) {
		slot->sampling = RING_WANTS_LAST_SAMPLE;
		head->sampler_bell++;
		futex_wake(&head->sampler_bell);
	}
	for (unsigned waits = 0, silent = 0; slot->sampling == RING_WANTS_LAST_SAMPLE; waits++) {
		const uint32_t heartbeat = head->heartbeat;
		if (waits == WAITS_FOR_SAMPLE || silent == WAITS_FOR_SAMPLE_WITHOUT_HEARTBEAT) {
			head->has_sampler = false;
			break;
		}
		futex_wait(&slot->sampling, RING_WANTS_LAST_SAMPLE, WAIT_MS);
		silent = heartbeat == head->heartbeat ? silent + 1 : 0;
	}
	slot->sampling = RING_NOT_SAMPLED;
	errno = error;
}

void ring_resume_sampling(void)
{
	struct ring_slot *slot = ring.slot;
	if (slot)
		slot->sampling = RING_SAMPLED;
}

struct ring_slot *ring_slot(void)
{
	return ring.slot;
}

struct ring_log *ring_add_log(void)
{
	const uint32_t chunk = ring.logs / RING_LOGS_IN_CHUNK,
	               place = ring.logs % RING_LOGS_IN_CHUNK;
	if (!ring.slot || chunk == RING_CHUNKS)
		return NULL;
	if (!place &&
	    !(ring.chunks[chunk] =
	              map(ring.offset + RING_LOGS_AT + chunk * RING_CHUNK_BYTES, RING_CHUNK_BYTES)))
		return NULL;
	struct ring_log *log = (struct ring_log *)ring.chunks[chunk] + place;
	if (allocate(log, sizeof *log)) {
		ring.slot->logs = ++ring.logs;
		return log;
	}
	if (!place)
		munmap(ring.chunks[chunk], RING_CHUNK_BYTES);
	return NULL;
}

static void wake_recorder(void)
{
	head->doorbell++;
	futex_wake(&head->doorbell);
}

static bool has_room(uint32_t bytes)
{
	return ring.written - ring.slot->read <= RING_BYTES - bytes;
}

/*
 * Waits until the recorder has made room, and returns false if it has stalled. The limits count
 * waits and not elapsed time, because time also passes while the whole job is suspended.
 */
static bool wait_for_room(uint32_t bytes)
{
	if (ring.is_stalled && ring.slot->read == ring.stalled_at)
		return false;
	uint32_t heartbeat = head->heartbeat;
	for (unsigned waits = 0, silent = 0;
	     head->blocks && waits < WAITS_WITHOUT_PROGRESS && silent < WAITS_WITHOUT_HEARTBEAT;
	     waits++) {
		const uint32_t read = ring.slot->read;
		ring.slot->is_waiting = true;
		if (has_room(bytes))
			return true;
		wake_recorder();
		futex_wait(&ring.slot->read, read, WAIT_MS);
		silent = heartbeat == head->heartbeat ? silent + 1 : 0;
		heartbeat = head->heartbeat;
	}
	wake_recorder();
	ring.is_stalled = true;
	ring.stalled_at = ring.slot->read;
	return false;
}

/*
 * Returns the place for a record of `size` bytes, once `margin` more bytes are free too. Returns
 * null if the record must be dropped. If /dev/shm has no more pages, the ring wraps around at the
 * end of the pages that it already has.
 */
static char *reserve(uint32_t size, uint32_t margin)
{
	char *data = (char *)ring.slot + RING_DATA_AT;
	const uint32_t at = ring.written % RING_BYTES, end = at + size + (uint32_t)sizeof(uint64_t);
	while (ring.allocated < end && end <= RING_BYTES) {
		const uint32_t more = ring.allocated ? PAGES_AT_ONCE : (uint32_t)getpagesize();
		const uint32_t total =
		        ring.allocated + more < RING_BYTES ? ring.allocated + more : RING_BYTES;
		if (!allocate(data + ring.allocated, total - ring.allocated))
			break;
		ring.allocated = total;
	}
	const uint32_t skipped = end > ring.allocated ? RING_BYTES - at : 0;
	if (size + sizeof(uint64_t) > ring.allocated) {
		/* Without its first record, the process is missing from the trace. */
		if (!ring.written)
			head->missed |= why_no_pages();
		return NULL;
	}
	if (skipped) {
		((struct ring_record *)(data + at))->size = 0;
		if (!has_room(skipped) && !wait_for_room(skipped))
			return NULL;
		ring.slot->written = ring.written += skipped;
	}
	size += (uint32_t)sizeof(uint64_t) + margin;
	return has_room(size) || wait_for_room(size) ? data + ring.written % RING_BYTES : NULL;
}

static uint32_t in_words(size_t bytes)
{
	return (uint32_t)(bytes + sizeof(uint64_t) - 1) & -(uint32_t)sizeof(uint64_t);
}

/*
 * Most records must leave part of the ring free. So even while they are dropped, there is room for
 * the records that define names and for the end of the process.
 */
static uint32_t margin_for(enum record_kind kind)
{
	return record_is(kind, EVENT_NAMES) ? 0 : KEPT_FOR_NAMES;
}

static bool has_unread_module(uint32_t read)
{
	return ring.module_end && ring.written - ring.module_end < ring.written - read;
}

/*
 * The recorder opens a module's file when it reads the module's record. A script may remove or
 * rebuild a program as soon as that has ended, so a very short program waits at its end until then.
 * The child of a fork has its parent's files.
 */
static void hand_over_modules(enum record_kind kind)
{
	if (is_forked || process_is_sandboxed())
		return;
	if (kind == RECORD_MODULE) {
		ring.module_end = ring.written;
		wake_recorder();
		return;
	}
	const int error = errno;
	for (unsigned waits = 0; head->blocks && waits < WAITS_FOR_MODULES; waits++) {
		const uint32_t read = ring.slot->read;
		if (!has_unread_module(read))
			break;
		ring.slot->is_waiting = true;
		wake_recorder();
		futex_wait(&ring.slot->read, read, WAIT_MS);
	}
	ring.module_end = 0;
	errno = error;
}

static inline void publish(uint32_t size)
{
	ring.written += size;
	atomic_store_explicit(&ring.slot->written, ring.written, memory_order_release);
	if (ring.written % (RING_BYTES / 8) < size && !has_room(RING_BYTES * 3 / 4))
		wake_recorder();
}

bool ring_write_free(uint64_t id, uint64_t time)
{
	enum { SIZE = sizeof(struct ring_record), NEEDED = SIZE + sizeof(uint64_t) };
	const uint32_t at = ring.written % RING_BYTES;
	if (!ring.slot || time != ring.freed_time || ring.has_lost ||
	    at + NEEDED > ring.allocated || !has_room(NEEDED + margin_for(RECORD_FREED)))
		return false;
	*(struct ring_record *)((char *)ring.slot + RING_DATA_AT + at) =
	        (struct ring_record){SIZE, .kind = RECORD_FREED, .freed_id = id};
	publish(SIZE);
	return true;
}

void ring_write(const struct record *record)
{
	size_t numbers = RECORD_NUMBERS, lengths[RECORD_TEXTS], texts = 0, text_bytes = 0;
	while (numbers && !record->numbers[numbers - 1])
		numbers--;
	for (size_t i = 0; i < RECORD_TEXTS; i++) {
		lengths[i] =
		        record->texts[i] ? utf8_length_within(record->texts[i], RING_TEXT_MAX) : 0;
		text_bytes += lengths[i];
		texts = lengths[i] ? i + 1 : texts;
	}
	const size_t fixed = sizeof(struct ring_record) + numbers * sizeof(uint64_t);
	const uint32_t size = in_words(fixed + in_words(record->length) + text_bytes + texts);
	char *out = ring.slot ? reserve(size, margin_for(record->kind)) : NULL;
	const bool follows_loss = ring.has_lost;
	if ((ring.has_lost = !out))
		return;
	*(struct ring_record *)out =
	        (struct ring_record){size,
	                             (uint16_t)record->length,
	                             (uint8_t)record->kind,
	                             numbers & 0x7f,
	                             follows_loss,
	                             {record_is(record->kind, EVENT_TIMED) ? clock_now() : 0}};
	memset(out + size - sizeof(uint64_t), 0,
	       size > sizeof(struct ring_record) ? sizeof(uint64_t) : 0);
	memcpy(out + sizeof(struct ring_record), record->numbers, numbers * sizeof(uint64_t));
	if (record->length)
		memcpy(out + fixed, record->bytes, in_words(record->length));
	out += fixed + in_words(record->length);
	for (size_t i = 0; i < texts; i++, *out++ = '\0')
		out = lengths[i] ? mempcpy(out, record->texts[i], lengths[i]) : out;
	publish(size);
	if (record->kind == RECORD_FREED)
		ring.freed_time = record->freed.time;
	if (record->kind == RECORD_MODULE || record->kind == RECORD_PROCESS_END)
		hand_over_modules(record->kind);
}
