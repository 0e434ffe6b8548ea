/*
 * Makes libgc's last mapping end at a dead cell that libgc has not cleared, since the rest of its
 * page is alive. The cell still points to a long list, which is dropped before the exit.
 */
#include "stale_words.h"

#include <assert.h>
#include <gc.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { PART = 1 << 20, CELLS = 200000, LINKS = 5000 };

struct link {
	struct link *next;
};

struct cell {
	struct link *list;
};

struct link *list;
struct cell *cells[CELLS];
/* Hidden from the collector. */
static uintptr_t border, last_end;
static enum { ANYWHERE, ABOVE_BORDER, BELOW_BORDER } next_place;

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
	const int is_libgcs = addr && prot != PROT_NONE && !(flags & MAP_FIXED);
	if (is_libgcs && next_place) {
		addr = (void *)(~border - (next_place == BELOW_BORDER ? len : 0));
		flags |= MAP_FIXED;
		next_place = ANYWHERE;
	}
	char *start = (char *)syscall(SYS_mmap, addr, len, prot, flags, fd, offset);
	if (is_libgcs)
		last_end = ~(uintptr_t)(start + len);
	return start;
}

static __attribute__((noinline)) void fill_heap(void)
{
	border = ~((uintptr_t)mmap(NULL, 4 * PART, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) +
	           2 * PART);
	for (int i = 0; i < LINKS; i++) {
		struct link *link = GC_NEW(struct link);
		link->next = list;
		list = link;
	}
	next_place = ABOVE_BORDER;
	GC_expand_hp(PART);
	for (int i = 0; i < CELLS; i++) {
		cells[i] = GC_NEW(struct cell);
		if (~(uintptr_t)cells[i] != border)
			continue;
		cells[i]->list = list;
		cells[i] = NULL;
	}
}

int main(void)
{
	GC_INIT();
	GC_gcollect();
	GC_disable();
	fill_heap();
	GC_enable();
	clear_stale_words();
	GC_gcollect();
	next_place = BELOW_BORDER;
	GC_expand_hp(1);
	assert(last_end == border && ((struct cell *)~border)->list == list);
	list = NULL;
}
