#include "large_array.h"

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

/* This header lies just before an array's elements. */
struct head {
	void *block;
	size_t mapped; /* 0 if the block is from malloc */
};

static struct head *allocate_small(size_t bytes)
{
	struct head *head = g_try_malloc0(bytes);
	if (head)
		head->block = head;
	return head;
}

/* The array's tail uses small pages, so that it takes no more memory than it needs. */
static struct head *map_large(size_t bytes)
{
	const size_t mapped = bytes + HUGE_PAGE;
	char *block =
	        mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (block == MAP_FAILED)
		return NULL;
	struct head *head = (void *)(block + -(uintptr_t)block % HUGE_PAGE);
	madvise(head, bytes - bytes % HUGE_PAGE, MADV_HUGEPAGE);
	*head = (struct head){block, mapped};
	return head;
}

void *large_array_try(size_t count, size_t size)
{
	size_t bytes;
	if (!g_size_checked_mul(&bytes, count, size) || bytes > SIZE_MAX / 2)
		return NULL;
	bytes += sizeof(struct head);
	struct head *head = bytes < HUGE_PAGE ? allocate_small(bytes) : map_large(bytes);
	return head ? head + 1 : NULL;
}

void *large_array_new(size_t count, size_t size)
{
	void *array = large_array_try(count, size);
	if (!array)
		g_error("no memory for %zu elements of %zu bytes", count, size);
	return array;
}

void large_array_free(void *array)
{
	const struct head head = array ? ((struct head *)array)[-1] : (struct head){0};
	if (head.mapped)
		munmap(head.block, head.mapped);
	else
		g_free(head.block);
}
