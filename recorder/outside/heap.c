#include "heap.h"

#include "heap/large_array.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct heap *heap_of(const struct target *target)
{
	return (const struct heap *)target;
}

/* Returns null unless all of the bytes were copied. */
static const void *copy_at(const struct heap *heap, uintptr_t address, size_t size)
{
	struct place place;
	if (blocks_locate(&heap->blocks, address, &place)) {
		const size_t offset = address - place.block->start,
		             copied = blocks_copied_size(&heap->blocks, place.block);
		return place.block->bytes && offset < copied && size <= copied - offset
		               ? place.block->bytes + offset
		               : NULL;
	}
	const struct copied *copied = range_find(heap->copied, address);
	return copied && size <= copied->range.end - address
	               ? (const char *)copied->words + (address - copied->range.start)
	               : NULL;
}

const uintptr_t *heap_words(const struct heap *heap, uintptr_t address, size_t count)
{
	return address % sizeof address ? NULL : copy_at(heap, address, count * sizeof address);
}

/* What was not copied is mostly constant, such as code, vtables and the names of symbols. */
static bool read_bytes(const struct target *target, uintptr_t address, void *into, size_t size)
{
	const struct heap *heap = heap_of(target);
	const void *copy = copy_at(heap, address, size);
	if (copy)
		return memcpy(into, copy, size);
	const struct mapping *mapping = image_mapping(heap->image, address);
	return mapping && !mapping->is_shared && image_read(heap->image, address, into, size);
}

static struct target_object object_at(const struct target *target, uintptr_t address)
{
	struct place place;
	if (!blocks_locate(&heap_of(target)->blocks, address, &place))
		return (struct target_object){0};
	return (struct target_object){place_start(place), place.block->size, place.block->kind};
}

static bool module_at(const struct target *target, uintptr_t address, struct target_module *module)
{
	const struct loaded_module *loaded = modules_at(heap_of(target)->modules, address);
	if (loaded)
		*module = loaded->inspected;
	return loaded;
}

static bool module_numbered(const struct target *target, size_t number,
                            struct target_module *module)
{
	const GArray *modules = heap_of(target)->modules;
	if (number < modules->len)
		*module = g_array_index(modules, struct loaded_module, number).inspected;
	return number < modules->len;
}

static void *reserve(const struct target *target, size_t size)
{
	void *memory = g_malloc0(MAX(size, 1));
	g_ptr_array_add(heap_of(target)->reserved, memory);
	return memory;
}

static const char *intern(const struct target *target, const char *text)
{
	return g_string_chunk_insert_const(heap_of(target)->image->texts, text);
}

/* A running process may see other files than we do, as in a container. */
static size_t read_file(const struct target *target, const char *path, size_t offset, void *into,
                        size_t size)
{
	const struct image *image = heap_of(target)->image;
	g_autofree char *ours = image->is_core
	                                ? g_strdup(path)
	                                : g_strdup_printf("/proc/%d/%s/%s", image->pid,
	                                                  *path == '/' ? "root" : "cwd", path);
	struct stat status;
	if (stat(ours, &status) != 0 || !S_ISREG(status.st_mode))
		return TARGET_NO_FILE;
	const int file = open(ours, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file < 0)
		return TARGET_NO_FILE;
	const bool is_read = pread(file, into, size, (off_t)offset) == (ssize_t)size;
	close(file);
	return is_read ? (size_t)status.st_size : TARGET_NO_FILE;
}

struct heap *heap_new(struct image *image)
{
	const struct heap heap = {.target = {false, 1, read_bytes, object_at, module_at,
	                                     module_numbered, reserve, intern, read_file},
	                          .image = image,
	                          .modules = modules_find(image),
	                          .copies = copies_new(image),
	                          .copied = g_array_new(FALSE, FALSE, sizeof(struct copied)),
	                          .libgc_data = ranges_new(),
	                          .dead_stacks = ranges_new(),
	                          .static_roots = ranges_new(),
	                          .roots = g_array_new(FALSE, FALSE, sizeof(struct root_words)),
	                          .finalizers = g_array_new(FALSE, FALSE, sizeof(struct finalizer)),
	                          .reserved = g_ptr_array_new_with_free_func(g_free)};
	return g_memdup2(&heap, sizeof heap);
}

void heap_free(struct heap *heap)
{
	if (!heap)
		return;
	g_clear_pointer(&heap->origins, large_array_free);
	blocks_clear(&heap->blocks);
	copies_free(heap->copies);
	g_array_unref(heap->modules);
	g_array_unref(heap->copied);
	g_array_unref(heap->libgc_data);
	g_array_unref(heap->dead_stacks);
	g_array_unref(heap->static_roots);
	g_array_unref(heap->roots);
	g_array_unref(heap->finalizers);
	g_clear_pointer(&heap->tracked.logs, g_array_unref);
	g_clear_pointer(&heap->tracked.memory, g_array_unref);
	g_ptr_array_unref(heap->reserved);
	image_free(heap->image);
	g_free(heap);
}

void *heap_reserve(struct heap *heap, size_t size)
{
	return reserve(&heap->target, size);
}

const uintptr_t *heap_order_copy(struct heap *heap, struct range range)
{
	const struct copied copied = {range, copies_order(heap->copies, range)};
	if (copied.words)
		g_array_append_val(heap->copied, copied);
	return copied.words;
}

void heap_make_copies(struct heap *heap)
{
	copies_make(heap->copies);
	g_array_sort(heap->copied, range_by_start);
}

void heap_add_root(struct heap *heap, enum heap_root kind, uint64_t where, const void *words,
                   size_t count)
{
	const size_t size = count * sizeof(uintptr_t);
	const struct root_words root = {
	        {0, size}, memcpy(heap_reserve(heap, size), words, size), kind, where, 0};
	g_array_append_val(heap->roots, root);
}
