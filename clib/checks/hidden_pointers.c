#include "hidden_pointers.h"

#include "base/process.h"
#include "base/threads.h"
#include "base/word_table.h"
#include "libgc/layout.h"
#include "libgc/marks.h"
#include "libgc/peek.h"
#include "objects/ledger.h"
#include "objects/site.h"
#include "trace/modules.h"
#include "trace/output.h"
#include "unscanned/pages.h"
#include "unscanned/unscanned.h"

#include <errno.h>
#include <gnu/libc-version.h>

#pragma weak gclife_visit_unscanned
#pragma weak gclife_unscanned_is_sandboxed

enum { MOST_MODULES = 256, MOST_GROUPS = 256, MOST_MARKERS = 64 };

/* A piece of unscanned memory. enum wire_place says what `where` means for each kind. */
struct place {
	enum wire_place kind;
	uintptr_t where;
	uintptr_t start; /* the address of the memory, as the program received it */
};

/* The words of one place that point to the objects of one site. */
struct group {
	uint32_t site;
	struct place place;
	uint64_t objects, bytes, offset;
};

/* A module's thread-local storage is at the same offset from the thread pointer in every thread. */
static struct storage {
	intptr_t distance;
	size_t size;
	const void *module;
} storages[MOST_MODULES];
static size_t storage_count;

static _Atomic uintptr_t markers[MOST_MARKERS];
#define EMPTY_SET                                                                                  \
	{                                                                                          \
		.entry_words = 1                                                                   \
	}
/*
 * `stale` has the words that pointed to no live object at the previous search, and `still_stale`
 * collects them for the next. `pushed` has the pages that were pushed as roots. `counted` has the
 * ids of the objects that this search has reported.
 */
static struct word_table stale = EMPTY_SET, still_stale = EMPTY_SET, pushed = EMPTY_SET,
                         counted = EMPTY_SET;

static struct {
	struct marks marks;
	struct span heap; /* covers the start of every object so far */
	size_t debug_header;
	struct group groups[MOST_GROUPS];
	size_t group_count;
} search;

static bool is_not_the_programs(const void *code)
{
	return libgc_contains(code) || runtime_contains(code) ||
	       span_contains(module_span(provider_lttng()), code);
}

static int add_storage(struct dl_phdr_info *module, __attribute__((unused)) size_t size,
                       __attribute__((unused)) void *data)
{
	const void *inside = module->dlpi_phdr;
	for (size_t i = 0; i < module->dlpi_phnum && storage_count < MOST_MODULES; i++)
		if (module->dlpi_phdr[i].p_type == PT_TLS && module->dlpi_tls_data &&
		    !is_not_the_programs(inside) &&
		    !span_contains(module_span(gnu_get_libc_version()), inside))
			storages[storage_count++] = (struct storage){
			        (char *)module->dlpi_tls_data - (char *)__builtin_thread_pointer(),
			        module->dlpi_phdr[i].p_memsz, inside};
	return 0;
}

void hidden_pointers_start(void)
{
	dl_iterate_phdr(add_storage, NULL);
}

void hidden_pointers_note_sandbox(void)
{
	if (&gclife_unscanned_is_sandboxed)
		gclife_unscanned_is_sandboxed = process_is_sandboxed();
}

void hidden_pointers_note_roots(const void *start)
{
	word_table_add(&pushed, (uintptr_t)start / PEEK_PAGE);
}

static uint64_t key_of(uintptr_t address, uintptr_t word)
{
	return hash_mix(hash_mix(0, address), word);
}

void hidden_pointers_note_marker(const void *code)
{
	_Atomic uintptr_t *slot = &markers[hash_mix(0, (uintptr_t)code) % MOST_MARKERS];
	if (!PEEK(*slot))
		POKE(*slot, (uintptr_t)code);
}

void hidden_pointers_prepare_object(void *object, size_t written)
{
	const uintptr_t address = (uintptr_t)object;
	size_t size = 0;
	if (!search.heap.start || address < search.heap.start)
		search.heap.start = address & -(uintptr_t)PEEK_PAGE;
	if (address + PEEK_PAGE > search.heap.end)
		search.heap.end = address + PEEK_PAGE;
	if (libgc.GC_get_kind_and_size(object, &size) != GC_I_PTRFREE || written == SIZE_MAX)
		return;
	const size_t block = libgc_block_size();
	if (size > block / 2) /* GC_realloc() may later grow it to the end of its last block */
		size = (size + block - 1) & -block;
	const size_t header = libgc.GC_get_debug_header_size();
	if (written < header &&
	    layout_has_debug_header((const void *)address, address, size, header))
		written = header;
	pages_scrub(object, written, size, process_is_sandboxed());
}

static void write_groups(void)
{
	for (const struct group *group = search.groups; group < search.groups + search.group_count;
	     group++) {
		if (group->place.kind != WIRE_PLACE_ATOMIC)
			module_of((const void *)group->place.where);
		output_write(&RECORD(hidden_pointer, .site_id = group->site,
		                     .objects = group->objects, .bytes = group->bytes,
		                     .place = group->place.kind, .where = group->place.where,
		                     .offset = group->offset));
	}
	search.group_count = 0;
}

static void count(detail_t detail, struct place place, uintptr_t address)
{
	struct group *group = search.groups, *end = group + search.group_count;
	while (group < end &&
	       !(group->site == detail_site(detail) && group->place.kind == place.kind &&
	         group->place.where == place.where))
		group++;
	if (group == search.groups + MOST_GROUPS) {
		write_groups();
		group = end = search.groups;
	}
	if (group == end)
		search.groups[search.group_count++] =
		        (struct group){detail_site(detail), place, .offset = address - place.start};
	group->objects++;
	group->bytes += detail_size(detail);
}

/*
 * Returns the entry of the object that libgc handed to the program at this address, or null. With a
 * debug header, that address lies just past the header.
 */
static const uintptr_t *entry_given_as(uintptr_t word)
{
	const uintptr_t *entry = ledger_find((const void *)word);
	if (entry)
		return entry;
	entry = ledger_find((const void *)(word - search.debug_header));
	return entry && site_numbered(detail_site(*ledger_detail(entry)))->has_debug_header ? entry
	                                                                                    : NULL;
}

static void examine(uintptr_t address, uintptr_t word, struct place place)
{
	const uintptr_t *entry = entry_given_as(word);
	const bool was_stale = word_table_find(&stale, key_of(address, word));
	if (!was_stale && entry && marks_test(search.marks, ledger_address(*entry)))
		return;
	word_table_add(&still_stale, key_of(address, word));
	if (entry && !was_stale && ledger_id(entry) >= output_first_id() &&
	    !word_table_find(&counted, ledger_id(entry)) &&
	    word_table_add(&counted, ledger_id(entry)))
		count(*ledger_detail(entry), place, address);
}

/* Examines the memory at `address`, reading it from `words`, which may be a copy. */
static void scan_words(const uintptr_t *words, uintptr_t address, size_t size, struct place place)
{
	for (size_t i = 0; i < size / sizeof *words; i++)
		if (word_may_be_object(words[i]) &&
		    span_contains(search.heap, (const void *)words[i]))
			examine(address + i * sizeof *words, words[i], place);
}

/*
 * Guesses whether the memory is a stack: part of it was pushed as roots, or it starts with a guard
 * page. Stacks are skipped, because their unused part is full of stale words.
 */
static bool is_stack(struct span span)
{
	for (uintptr_t page = span.start / PEEK_PAGE; pushed.count && page * PEEK_PAGE < span.end;
	     page++)
		if (word_table_find(&pushed, page))
			return true;
	return !peek(span.start, &(char){0}, 1);
}

/* Reads the page through the kernel, because the program may have protected it. */
static void scan_page(uintptr_t start, uintptr_t end, void *place)
{
	static uintptr_t copy[PROCESSOR_PAGE / sizeof(uintptr_t)];
	if (peek(start, copy, end - start))
		scan_words(copy, start, end - start, *(const struct place *)place);
}

static void scan_pages(struct span span, struct place place)
{
	if (!is_stack(span))
		pages_visit_resident(span.start, span.end, process_is_sandboxed(), scan_page,
		                     &place);
}

static void scan_memory(size_t size, struct place place)
{
	if (place.kind == WIRE_PLACE_MAPPING || size >= PEEK_PAGE)
		scan_pages((struct span){place.start, place.start + size}, place);
	else
		scan_words((const void *)place.start, place.start, size, place);
}

/*
 * Returns true if the module that contains `code` has a mark procedure. Such a module knows which
 * parts of its mappings are in use, as an interpreter does for its stack, so its mappings are not
 * searched.
 */
static bool marks_for_itself(const void *code)
{
	const struct span module = module_span(code);
	for (size_t i = 0; i < MOST_MARKERS; i++)
		if (span_contains(module, (const void *)PEEK(markers[i])))
			return true;
	return false;
}

static void scan_unscanned(const struct unscanned *memory, __attribute__((unused)) void *data)
{
	const struct place place = {memory->is_mapping ? WIRE_PLACE_MAPPING : WIRE_PLACE_MALLOC,
	                            (uintptr_t)memory->caller, (uintptr_t)memory->start};
	if (is_not_the_programs(memory->caller) ||
	    (memory->is_mapping && marks_for_itself(memory->caller)))
		return;
	scan_memory(memory->size, place);
}

static void scan_thread_storage(void)
{
	FOR_EACH_THREAD (thread)
		for (size_t i = 0; thread->id && i < storage_count; i++) {
			const uintptr_t start = thread->storage + (uintptr_t)storages[i].distance,
			                first = (start + sizeof start - 1) & -sizeof start;
			if (first < start + storages[i].size)
				scan_words((const void *)first, first,
				           start + storages[i].size - first,
				           (struct place){WIRE_PLACE_THREAD_LOCAL,
				                          (uintptr_t)storages[i].module, start});
		}
}

static void scan_atomic_objects(void)
{
	FOR_EACH_ENTRY (entry) {
		void *object = ledger_address(*entry);
		const detail_t detail = *ledger_detail(entry);
		if (object && !(*entry & LEDGER_MOVING) &&
		    site_numbered(detail_site(detail))->is_atomic &&
		    marks_test(search.marks, object))
			scan_memory(detail_size(detail),
			            (struct place){WIRE_PLACE_ATOMIC, detail_site(detail),
			                           (uintptr_t)object});
	}
}

void hidden_pointers_find(const struct collection *collection)
{
	if (!output_kinds())
		return;
	const int error = errno;
	search.marks = marks_begin(collection->heap_size);
	search.debug_header = libgc.GC_get_debug_header_size();
	scan_thread_storage();
	if (gclife_visit_unscanned)
		gclife_visit_unscanned(scan_unscanned, NULL);
	scan_atomic_objects();
	write_groups();
	word_table_clear(&counted);
	word_table_clear(&stale);
	stale = still_stale;
	still_stale = (struct word_table)EMPTY_SET;
	errno = error;
}
