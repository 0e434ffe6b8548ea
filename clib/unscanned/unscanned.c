/* The hooks on malloc and mmap. Each passes its call on unchanged, and records the result. */
#include "unscanned.h"

#include "base/runtime.h"
#include "base/word_table.h"
#include "list_lock.h"
#include "mapped.h"
#include "pages.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

/* clang-format off */
#define FUNCTIONS(X) \
	X(malloc) X(calloc) X(realloc) X(aligned_alloc) X(memalign) X(posix_memalign) \
	X(mmap) X(munmap) X(mremap) X(free)
/* clang-format on */
#define FIELD(name) __typeof__(name) *name;
#define LOOK_UP(name) *(void **)&found.name = dlsym(RTLD_NEXT, #name);

EXPORT _Atomic bool gclife_unscanned_is_sandboxed;

/* The blocks that the program has obtained from malloc. The list lock guards this table. */
static struct word_table blocks = {.entry_words = sizeof(struct unscanned) / sizeof(uintptr_t)};

struct functions {
	FUNCTIONS(FIELD)
};

/*
 * Returns the real functions. The first call looks them all up, because a later dlsym() could free
 * the message of an earlier error, which the program may still want from dlerror().
 */
static const struct functions *next(void)
{
	static struct functions found;
	if (!found.free) {
		FUNCTIONS(LOOK_UP)
	}
	return &found;
}

static void *add_block(void *start, size_t written, size_t size, const void *caller)
{
	if (!start)
		return NULL;
	pages_scrub(start, written, size, gclife_unscanned_is_sandboxed);
	HOLD_IF_FREE();
	struct unscanned *block = is_held ? word_table_add(&blocks, (uintptr_t)start) : NULL;
	if (block)
		*block = (struct unscanned){start, size, caller, false};
	return start;
}

static struct unscanned drop_block(const void *start)
{
	HOLD_IF_FREE();
	struct unscanned *block =
	        start && is_held ? word_table_find(&blocks, (uintptr_t)start) : NULL;
	const struct unscanned dropped = block ? *block : (struct unscanned){0};
	if (block)
		word_table_remove(&blocks, block);
	return dropped;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EXPORT void *malloc(size_t size)
{
	return add_block(next()->malloc(size), 0, size, CALLER);
}

EXPORT void *calloc(size_t count, size_t size)
{
	return add_block(next()->calloc(count, size), count * size, count * size, CALLER);
}

/*
 * A program may use all the bytes that malloc_usable_size() reports, and realloc preserves them. So
 * only the bytes beyond that size are scrubbed.
 */
EXPORT void *realloc(void *old, size_t size)
{
	const struct unscanned before = drop_block(old);
	const size_t written = !old ? 0 : before.start ? malloc_usable_size(old) : size;
	void *start = next()->realloc(old, size);
	if (!start && size && before.start)
		add_block(old, before.size, before.size, before.caller);
	return add_block(start, written, size, CALLER);
}

EXPORT void free(void *start)
{
	drop_block(start);
	next()->free(start);
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
	return add_block(next()->aligned_alloc(alignment, size), 0, size, CALLER);
}

EXPORT void *memalign(size_t alignment, size_t size)
{
	return add_block(next()->memalign(alignment, size), 0, size, CALLER);
}

EXPORT int posix_memalign(void **start, size_t alignment, size_t size)
{
	const int error = next()->posix_memalign(start, alignment, size);
	if (!error)
		add_block(*start, 0, size, CALLER);
	return error;
}

static size_t in_whole_pages(size_t size)
{
	const size_t page = (size_t)getpagesize();
	return (size + page - 1) & -page;
}

static const void *drop_mappings(const void *start, size_t size)
{
	HOLD_IF_FREE();
	return is_held ? mapped_remove(start, in_whole_pages(size)) : NULL;
}

/*
 * Records a new mapping, which replaces any ranges at its addresses. If `caller` is null, the old
 * ranges are removed but the new mapping is not listed.
 */
static void *add_mapping(void *start, size_t size, const void *caller)
{
	HOLD_IF_FREE();
	if (start == MAP_FAILED || !is_held)
		return start;
	mapped_remove(start, in_whole_pages(size));
	if (caller)
		mapped_add((struct unscanned){start, size, caller, true});
	return start;
}

EXPORT void *mmap(void *wanted, size_t size, int access, int flags, int file, off_t offset)
{
	const bool is_data = flags & MAP_ANONYMOUS && !(flags & (MAP_STACK | MAP_GROWSDOWN)) &&
	                     !(access & PROT_EXEC);
	return add_mapping(next()->mmap(wanted, size, access, flags, file, offset), size,
	                   is_data ? CALLER : NULL);
}

EXPORT __typeof__(mmap64) mmap64 __attribute__((alias("mmap")));

EXPORT int munmap(void *start, size_t size)
{
	drop_mappings(start, size);
	return next()->munmap(start, size);
}

EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	void *wanted = flags & (MREMAP_FIXED | MREMAP_DONTUNMAP) ? va_arg(arguments, void *) : NULL;
	va_end(arguments);
	const void *caller = drop_mappings(old, old_size);
	void *start = next()->mremap(old, old_size, size, flags, wanted);
	if (start == MAP_FAILED && caller)
		add_mapping(old, old_size, caller);
	return add_mapping(start, size, caller);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORT void gclife_visit_unscanned(unscanned_visitor *visit, void *data)
{
	HOLD_IF_FREE();
	if (!is_held)
		return;
	for (const struct unscanned *block = NULL; (block = word_table_next(&blocks, block));)
		visit(block, data);
	mapped_visit(visit, data);
}
