#include "roots.h"

#include "base/lock.h"
#include "base/memory.h"
#include "inspect/block_index.h"
#include "inspect/root_tables.h"
#include "releases.h"

#include <unistd.h>

enum { MAX_EXCLUDED = 16, MAX_PLAIN = 64 };

static struct span excluded[MAX_EXCLUDED];
static size_t excluded_count;
/*
 * libgc's variables that have held the start of a page which was no object. Its lock guards them.
 */
static void **plain_addresses[MAX_PLAIN];
static size_t plain_count;
static _Atomic uint64_t root_bytes;
static _Atomic bool program_excludes;
static _Atomic GC_has_static_roots_func program_filter;

const struct link_map *roots_last_library(void)
{
	const struct link_map *map = _r_debug.r_map;
	while (map->l_next)
		map = map->l_next;
	return map;
}

/* Returns the size of the part that the loader has made read-only, which libgc does not scan. */
static size_t read_only_part(const void *start, size_t size)
{
	struct dl_find_object found;
	const ElfW(Phdr) *segments = NULL;
	for (size_t i = module_find(start, &found) ? module_segments(&found, &segments) : 0;
	     i-- > 0;)
		if (segments[i].p_type == PT_GNU_RELRO && segments[i].p_memsz <= size &&
		    found.dlfo_link_map->l_addr + segments[i].p_vaddr - (uintptr_t)start < size)
			return segments[i].p_memsz;
	return 0;
}

static int has_roots(const char *library, void *start, size_t size)
{
	for (size_t i = 0; i < excluded_count; i++)
		if (span_contains(excluded[i], start))
			return 0;
	GC_has_static_roots_func filter = PEEK(program_filter);
	if (filter && !filter(library, start, size))
		return 0;
	root_bytes += size - read_only_part(start, size);
	return 1;
}

uint64_t roots_take_size(void)
{
	return atomic_exchange(&root_bytes, 0);
}

/* The name is checked, since another thread may have loaded a library at the same time. */
static bool came_with_lttng(const struct link_map *map)
{
	const char *name = basename(map->l_name);
	return strstr(name, "lttng") || strstr(name, "libnuma.") || strstr(name, "liburcu");
}

void roots_exclude_after(const struct link_map *last)
{
	if (!excluded_count)
		excluded[excluded_count++] = module_span(excluded);
	for (const struct link_map *map = last->l_next; map && excluded_count < MAX_EXCLUDED;
	     map = map->l_next)
		if (came_with_lttng(map))
			excluded[excluded_count++] = module_span(map->l_ld);
	libgc.GC_register_has_static_roots_callback(has_roots);
}

bool roots_are_all_mappings(void)
{
	static const char sign[] = "Too many GC-allocated memory sections";
	return libgc.version &&
	       module_has_constant((const void *)libgc.GC_get_version, sign, strlen(sign));
}

bool roots_exclude_own_memory(void)
{
	static bool is_done;
	if (is_done || (is_done = !roots_are_all_mappings()))
		return true;
	struct region arena;
	{
		HOLD(LOCK_RECORDS);
		arena = memory_use_arena();
	}
	if (!arena.start)
		return false;
	const struct span data = module_data(excluded);
	libgc.GC_exclude_static_roots((void *)data.start, (void *)data.end);
	libgc.GC_exclude_static_roots(arena.start, (char *)arena.start + arena.size);
	return is_done = true;
}

void roots_set_program_filter(GC_has_static_roots_func filter)
{
	program_filter = filter;
	if (!excluded_count)
		libgc.GC_register_has_static_roots_callback(filter);
}

void roots_note_program_exclusion(void)
{
	program_excludes = true;
}

/* Finds the next word in `rest` that holds the start of a page. It needs libgc's lock. */
static void **next_page_address(struct span *rest, void **value)
{
	const uintptr_t page = (uintptr_t)getpagesize();
	const struct span arrays = libgc.arrays, all = *rest;
	for (uintptr_t at = all.start; at + sizeof(void *) <= all.end; at += sizeof(void *)) {
		if (span_contains(arrays, (void *)at)) {
			at = arrays.end - sizeof(void *);
			continue;
		}
		void *word = *(void *volatile *)at;
		if (word && !((uintptr_t)word & (page - 1))) {
			rest->start = at + sizeof(void *);
			*value = word;
			return (void **)at;
		}
	}
	rest->start = all.end;
	return NULL;
}

static bool is_plain_address(void *const *word)
{
	for (size_t i = 0; i < plain_count; i++)
		if (plain_addresses[i] == word)
			return true;
	return false;
}

void roots_note_plain_addresses(void)
{
	struct span rest = libgc.around_mmap_hint;
	void *value;
	for (void **word; plain_count < MAX_PLAIN && (word = next_page_address(&rest, &value));)
		if (!is_plain_address(word) && !libgc.GC_base(value))
			plain_addresses[plain_count++] = word;
}

/*
 * libgc aborts if a word is excluded twice, or if its table of exclusions is full. It excludes some
 * of its own tables, such as that of the loaded segments.
 */
static bool may_exclude(void *const *word)
{
	struct root_tables tables;
	struct exclusion other;
	size_t count = 0;
	if (!root_tables_find(&target_valid_memory, libgc.arrays.end - TOP_INDEX_BYTES, &tables))
		return false;
	for (; root_tables_exclusion(&target_valid_memory, &tables, count, &other); count++)
		if (span_contains((struct span){other.start, other.end}, word))
			return false;
	return count < tables.most_exclusions;
}

struct hint_search {
	struct span rest; /* of libgc's data */
	bool (*is_tracked)(const void *object);
};

/*
 * This runs under libgc's lock, because other threads change libgc's data. A variable that points
 * to a small object of libgc's own, such as the record of a thread, stays a root.
 */
static void *next_hint(void *data)
{
	struct hint_search *search = data;
	void *value;
	for (void **word; (word = next_page_address(&search->rest, &value));) {
		void *base = libgc.GC_base(value);
		if (base &&
		    (is_plain_address(word) || libgc.GC_size(base) > (size_t)getpagesize() / 2 ||
		     search->is_tracked(value)) &&
		    may_exclude(word))
			return word;
	}
	return NULL;
}

void roots_exclude_mmap_hint(bool (*is_tracked)(const void *object))
{
	/* libgc aborts if two exclusions overlap. */
	if (program_excludes || !release_has_known_layout())
		return;
	struct hint_search search = {libgc.around_mmap_hint, is_tracked};
	for (void **word; (word = libgc.GC_call_with_alloc_lock(next_hint, &search));)
		libgc.GC_exclude_static_roots(word, word + 1);
}
