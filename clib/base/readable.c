#include "readable.h"

#include "kernel.h"
#include "libc.h"

#include <linux/futex.h>

/* A frame further than this below the proved part is assumed to be on another stack. */
enum { LARGEST_GROWTH = 16 << 20 };

extern void *__libc_stack_end;

THREAD_LOCAL struct span readable_own_stack;
/* The highest unreadable page that was found below the thread's own stack. */
static THREAD_LOCAL uintptr_t gap;
static _Atomic pthread_t main_thread;
/* Set once any thread was created on a stack that the program supplied, or with no guard page. */
static _Atomic bool may_lack_guard;

__attribute__((constructor)) static void find_main_thread(void)
{
	if (gettid() == getpid())
		main_thread = pthread_self();
}

void readable_note_thread(const pthread_attr_t *attributes)
{
	void *start = NULL;
	size_t guard = 0, size = 0;
	if (!attributes)
		return;
	pthread_attr_getguardsize(attributes, &guard);
	pthread_attr_getstack(attributes, &start, &size);
	/* glibc stores the end of a stack that the program supplies, and null otherwise. */
	if (!guard || (uintptr_t)start + size)
		may_lack_guard = true;
}

static uintptr_t page_of(uintptr_t address)
{
	return address & -(uintptr_t)SMALLEST_PAGE;
}

/*
 * Tests a page by a futex wait, for which the kernel must read a word of the page. The timeout is
 * zero, so the call returns at once whether or not the word matches.
 */
static bool is_readable(uintptr_t page)
{
	enum { UNLIKELY_VALUE = 0x5ac3e19d };
	const int saved = errno;
	const bool was_read = kernel_call(SYS_futex, page, FUTEX_WAIT_PRIVATE, UNLIKELY_VALUE,
	                                  &(struct timespec){0}) == 0 ||
	                      errno == EAGAIN || errno == ETIMEDOUT || errno == EINTR;
	errno = saved;
	return was_read;
}

/*
 * Returns an address at the top of this thread's stack, or 0 unless an unreadable page is certain
 * to lie below that stack. The kernel leaves a gap below the main thread's stack. For other
 * threads, glibc puts a guard page below the stack and the thread-local variables above it. If the
 * runtime was loaded by dlopen(), it does not see how threads are created, and cannot rely on a
 * guard page.
 */
static uintptr_t own_top(void)
{
	if (pthread_equal(pthread_self(), main_thread))
		return (uintptr_t)__libc_stack_end;
	return main_thread && libc_is_hooked() && !may_lack_guard ? (uintptr_t)&gap : 0;
}

/*
 * Extends the proved part of the stack down to the current frame. That frame is on the thread's own
 * stack if every page from the frame to the top is readable.
 */
static void extend_own_stack(void)
{
	struct span *own = &readable_own_stack;
	const uintptr_t here = page_of((uintptr_t)FRAME), top = own->end ? 0 : own_top();
	if (top) {
		own->start = page_of(top);
		atomic_signal_fence(memory_order_seq_cst);
		own->end = page_of(top) + SMALLEST_PAGE;
	}
	const uintptr_t known = own->start;
	if (here <= gap || here >= known || known - here > LARGEST_GROWTH)
		return;
	for (uintptr_t page = here + SMALLEST_PAGE; page < known; page += SMALLEST_PAGE)
		if (!is_readable(page)) {
			gap = page;
			return;
		}
	own->start = here;
}

static bool covers(struct span span, uintptr_t address, size_t size)
{
	return address >= span.start && address < span.end && size <= span.end - address;
}

struct span readable_around(uintptr_t address, size_t size)
{
	extend_own_stack();
	if (covers(readable_own_stack, address, size))
		return readable_own_stack;
	const struct span pages = {page_of(address), page_of(address + size - 1) + SMALLEST_PAGE};
	for (uintptr_t page = pages.start; page < pages.end; page += SMALLEST_PAGE)
		if (page != page_of((uintptr_t)FRAME) && !is_readable(page))
			return (struct span){0};
	return pages.start < pages.end ? pages : (struct span){0};
}

bool readable_copy(struct span *proved, uintptr_t address, void *into, size_t size)
{
	if (!covers(*proved, address, size) && !(*proved = readable_around(address, size)).end)
		return false;
	memcpy(into, (const void *)address, size);
	return true;
}
