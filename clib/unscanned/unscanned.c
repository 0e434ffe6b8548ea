#include "unscanned.h"

#include "base/runtime.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define ALLOCATORS(X) X(calloc) X(realloc) X(aligned_alloc) X(memalign) X(posix_memalign) X(free)
#define FIELD(name) __typeof__(name) *name;
#define LOOK_UP(name) *(void **)&found.name = dlsym(RTLD_NEXT, #name);

struct allocators {
	ALLOCATORS(FIELD)
};

/* All at the first call, since a later dlsym may free the text of an earlier error. */
static const struct allocators *next(void)
{
	static struct allocators found;
	if (!found.free) {
		ALLOCATORS(LOOK_UP)
	}
	return &found;
}

/* By address, with linear probing. */
struct set {
	struct unscanned *slots;
	size_t capacity, count;
};

static struct set blocks, mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL bool has_lock;

static void take_lock(void)
{
	pthread_mutex_lock(&lock);
	has_lock = true;
}

static void release_lock(void)
{
	has_lock = false;
	pthread_mutex_unlock(&lock);
}

__attribute__((constructor)) static void prepare_for_fork(void)
{
	pthread_atfork(take_lock, release_lock, release_lock);
}

static size_t home_of(const struct set *set, const void *start)
{
	return hash_mix(0, (uintptr_t)start) & (set->capacity - 1);
}

static struct unscanned *slot_for(const struct set *set, const void *start)
{
	size_t i = home_of(set, start);
	while (set->slots[i].start && set->slots[i].start != start)
		i = (i + 1) & (set->capacity - 1);
	return &set->slots[i];
}

static bool grow(struct set *set)
{
	const size_t capacity = set->capacity ? 2 * set->capacity : 1024;
	const struct set larger = {(void *)syscall(SYS_mmap, NULL, capacity * sizeof *set->slots,
	                                           PROT_READ | PROT_WRITE,
	                                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
	                           capacity, set->count};
	if (larger.slots == MAP_FAILED)
		return false;
	for (size_t i = 0; i < set->capacity; i++)
		if (set->slots[i].start)
			*slot_for(&larger, set->slots[i].start) = set->slots[i];
	if (set->slots)
		syscall(SYS_munmap, set->slots, set->capacity * sizeof *set->slots);
	*set = larger;
	return true;
}

static void insert(struct set *set, struct unscanned memory)
{
	const int error = errno;
	if (2 * set->count < set->capacity || grow(set)) {
		struct unscanned *slot = slot_for(set, memory.start);
		set->count += !slot->start;
		*slot = memory;
	}
	errno = error;
}

/* Those that follow move up, if that is still on their way. */
static struct unscanned take_out(struct set *set, const void *start)
{
	struct unscanned *slot = set->capacity ? slot_for(set, start) : NULL;
	if (!slot || !slot->start)
		return (struct unscanned){0};
	const struct unscanned taken = *slot;
	const size_t mask = set->capacity - 1;
	size_t hole = (size_t)(slot - set->slots);
	for (size_t i = (hole + 1) & mask; set->slots[i].start; i = (i + 1) & mask)
		if (((i - home_of(set, set->slots[i].start)) & mask) >= ((i - hole) & mask)) {
			set->slots[hole] = set->slots[i];
			hole = i;
		}
	set->slots[hole].start = NULL;
	set->count--;
	return taken;
}

static void end_hold(const bool *is_taken)
{
	if (*is_taken)
		release_lock();
}

/* Until the end of the block. `is_held` is false if this thread had the lock already. */
#define HOLD_IF_FREE()                                                                             \
	const bool is_held __attribute__((cleanup(end_hold))) = !has_lock && (take_lock(), true)

/* What an earlier owner left in new memory would pass for the program's pointers. */
static void *add_block(void *start, size_t written, size_t size, const void *caller)
{
	if (start && size > written)
		memset((char *)start + written, 0, size - written);
	HOLD_IF_FREE();
	if (start && is_held)
		insert(&blocks, (struct unscanned){start, size, caller, false});
	return start;
}

static struct unscanned drop_block(const void *start)
{
	HOLD_IF_FREE();
	return start && is_held ? take_out(&blocks, start) : (struct unscanned){0};
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORT void *malloc(size_t size)
{
	return add_block(next()->calloc(1, size), size, size, CALLER);
}

EXPORT void *calloc(size_t count, size_t size)
{
	return add_block(next()->calloc(count, size), count * size, count * size, CALLER);
}

EXPORT void *realloc(void *old, size_t size)
{
	const size_t written = old ? malloc_usable_size(old) : 0;
	const struct unscanned before = drop_block(old);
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

static void keep_part(struct unscanned whole, const char *start, const char *end)
{
	if (start < end)
		insert(&mappings,
		       (struct unscanned){start, (size_t)(end - start), whole.caller, true});
}

/* Gives the caller of one that lay there, or null. */
static const void *drop_mappings(const char *start, size_t size)
{
	const void *caller = NULL;
	HOLD_IF_FREE();
	for (size_t i = 0; is_held && i < mappings.capacity; i++) {
		const struct unscanned found = mappings.slots[i];
		const char *first = found.start, *end = first + found.size;
		if (!first || first >= start + size || end <= start)
			continue;
		caller = take_out(&mappings, first).caller;
		keep_part(found, first, start);
		keep_part(found, start + size, end);
		i = SIZE_MAX; /* the others may have moved */
	}
	return caller;
}

static void *add_mapping(void *start, size_t size, const void *caller)
{
	HOLD_IF_FREE();
	if (start != MAP_FAILED && caller && is_held)
		insert(&mappings, (struct unscanned){start, size, caller, true});
	return start;
}

static void *map(void *wanted, size_t size, int access, int flags, int file, off_t offset,
                 const void *caller)
{
	if (flags & MAP_FIXED)
		drop_mappings(wanted, size);
	const bool is_data = flags & MAP_ANONYMOUS && !(flags & (MAP_STACK | MAP_GROWSDOWN)) &&
	                     !(access & PROT_EXEC);
	return add_mapping((void *)syscall(SYS_mmap, wanted, size, access, flags, file, offset),
	                   size, is_data ? caller : NULL);
}

EXPORT void *mmap(void *wanted, size_t size, int access, int flags, int file, off_t offset)
{
	return map(wanted, size, access, flags, file, offset, CALLER);
}

EXPORT void *mmap64(void *wanted, size_t size, int access, int flags, int file, off_t offset)
{
	return map(wanted, size, access, flags, file, offset, CALLER);
}

EXPORT int munmap(void *start, size_t size)
{
	drop_mappings(start, size);
	return (int)syscall(SYS_munmap, start, size);
}

EXPORT void *mremap(void *old, size_t old_size, size_t size, int flags, ...)
{
	va_list arguments;
	va_start(arguments, flags);
	void *wanted = flags & MREMAP_FIXED ? va_arg(arguments, void *) : NULL;
	va_end(arguments);
	const void *caller = drop_mappings(old, old_size);
	return add_mapping((void *)syscall(SYS_mremap, old, old_size, size, flags, wanted), size,
	                   caller);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORT void gclife_visit_unscanned(void (*visit)(const struct unscanned *, void *), void *data)
{
	HOLD_IF_FREE();
	const struct set *const sets[] = {&blocks, &mappings};
	for (size_t set = 0; set < 2 && is_held; set++)
		for (size_t i = 0; i < sets[set]->capacity; i++)
			if (sets[set]->slots[i].start)
				visit(&sets[set]->slots[i], data);
}
