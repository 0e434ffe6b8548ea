#include "peek.h"

#include "base/activity.h"
#include "base/process.h"
#include "base/readable.h"
#include "libgc.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

/* libgc scans every page of an ordinary object, so none of those pages can be protected. */
static bool read_in_heap(uintptr_t address, void *into, size_t size)
{
	size_t room = 0;
	const char *base = libgc.GC_base((void *)address);
	return base &&
	       (libgc.GC_get_kind_and_size(base, &room) == GC_I_NORMAL || room < PEEK_PAGE) &&
	       address + size <= (uintptr_t)base + room &&
	       memcpy(into, (const void *)address, size);
}

/* Returns 0, or EFAULT for a wrong address, or another error if the kernel refuses to copy. */
static int read_by_kernel(uintptr_t address, void *into, size_t size)
{
	if (address < PEEK_PAGE)
		return EFAULT;
	if (process_is_sandboxed())
		return EPERM;
	const int saved = errno;
	const ssize_t length = process_vm_readv(gettid(), &(struct iovec){into, size}, 1,
	                                        &(struct iovec){(void *)address, size}, 1, 0);
	const int error = length == (ssize_t)size ? 0 : length < 0 ? errno : EFAULT;
	errno = saved;
	return error;
}

/*
 * The heap is read directly only under libgc's lock, because GC_base() can crash on a block that
 * another thread is taking or freeing. A snapshot holds that lock, and would take three times as
 * long through the kernel. A kernel that refuses to copy can still say whether a page is readable.
 */
bool peek(uintptr_t address, void *into, size_t size)
{
	if (activity_is_collecting() && read_in_heap(address, into, size))
		return true;
	const int error = read_by_kernel(address, into, size);
	return !error || (error != EFAULT && readable_copy(&(struct span){0}, address, into, size));
}
