#include "ring_request.h"

#include "format/ring.h"
#include "proc.h"

#include <fcntl.h>
#include <sys/mman.h>

static struct ring_slot *map_slot(const char *path, int64_t offset)
{
	const int file = open(path, O_RDWR | O_CLOEXEC);
	void *slot = mmap(NULL, sizeof(struct ring_slot), PROT_READ | PROT_WRITE, MAP_SHARED, file,
	                  offset);
	if (file >= 0)
		close(file);
	return slot == MAP_FAILED ? NULL : slot;
}

static struct ring_slot *find_slot(pid_t pid)
{
	g_autofree char *maps = proc_read(pid, "maps", NULL);
	g_autoptr(GRegex) line = g_regex_new("^\\S+ rw-s (\\w+) \\S+ \\d+ +(/dev/shm/gclife-\\d+)$",
	                                     G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	if (!maps)
		return NULL;
	for (g_regex_match(line, maps, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *digits = g_match_info_fetch(match, 1),
		                *file = g_match_info_fetch(match, 2);
		const int64_t offset = g_ascii_strtoll(digits, NULL, 16);
		if (offset % RING_SLOT_BYTES == RING_HEAD_BYTES)
			return map_slot(file, offset);
	}
	return NULL;
}

static bool is_open(const void *slot)
{
	return ((const struct ring_slot *)slot)->state == RING_OPEN;
}

bool ring_request_snapshot(pid_t pid, int patience_ms, struct control_answer *answer)
{
	struct ring_slot *slot = find_slot(pid);
	if (!slot)
		return false;
	const char *obstacle = snapshot_request(&slot->snapshot, patience_ms, is_open, slot);
	*answer = (struct control_answer){g_array_new(FALSE, FALSE, sizeof(struct control_row)),
	                                  obstacle ? CONTROL_FAILED : 0,
	                                  g_strdup(obstacle ? obstacle : "")};
	munmap(slot, sizeof *slot);
	return true;
}

void ring_request_mirror(pid_t pid, uint64_t watcher)
{
	struct ring_slot *slot = find_slot(pid);
	if (!slot)
		return;
	slot->watcher = watcher;
	munmap(slot, sizeof *slot);
}
