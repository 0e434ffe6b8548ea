#include "reachable.h"

#include "inspect/block_index.h"
#include "recorder/outside/libgc_arrays.h"
#include "recorder/proc.h"

/* With blocks of another size no bottom index is found, and the search is given up. */
enum {
	BLOCK_BITS = 12,
	BLOCK_BYTES = 1 << BLOCK_BITS,
	LONGEST_CHAIN = 64,
	PIECE_BYTES = 64 * 1024
};

/* A block of small objects, or a large object, that has been reached. */
struct reached {
	size_t object_size;
	uintptr_t *words; /* a copy of a block of small objects that libgc scans; or else null */
	uint8_t marks[BLOCK_BYTES / GRANULE / CHAR_BIT];
};

struct work {
	struct range range;
	const uintptr_t *words; /* null if they are still to be read */
};

struct search {
	const struct division *division;
	uintptr_t top_index;
	struct range libgc; /* its module, which has stale addresses of stacks */
	GHashTable *bottoms, *blocks;
	GArray *pending;
	uintptr_t *stack_tops; /* for each stack, the lowest address that is known to be in use */
	bool *has_thread;      /* for each stack */
	uint64_t bytes, most_bytes;
	bool has_failed;
};

static void reached_free(void *reached)
{
	g_free(((struct reached *)reached)->words);
	g_free(reached);
}

static const struct bottom_index *find_bottom(struct search *search, uintptr_t key)
{
	const struct image *image = search->division->image;
	struct bottom_index *bottom = g_hash_table_lookup(search->bottoms, (void *)key);
	if (bottom)
		return bottom;
	g_hash_table_insert(search->bottoms, (void *)key, bottom = g_new0(struct bottom_index, 1));
	uintptr_t at = image_word(image, search->top_index + key % TOP_INDEX_ENTRIES * sizeof at);
	for (int i = 0; i < LONGEST_CHAIN && image_read(image, at, bottom, sizeof *bottom); i++) {
		if (bottom->key == key)
			return bottom;
		at = bottom->same_slot;
	}
	memset(bottom, 0, sizeof *bottom);
	return bottom;
}

/* Returns the address of a header, or 0. It moves `block` back to the start of a large object. */
static uintptr_t find_header(struct search *search, uintptr_t *block)
{
	for (;;) {
		const uintptr_t number = *block >> BLOCK_BITS,
		                entry = find_bottom(search, number >> BOTTOM_BITS)
		                                ->headers[number % BOTTOM_ENTRIES];
		if (!entry || entry >> BLOCK_BITS)
			return entry;
		*block -= entry << BLOCK_BITS;
	}
}

static void add_work(struct search *search, struct range range, const uintptr_t *words)
{
	g_array_append_vals(search->pending, &(struct work){range, words}, 1);
}

static struct reached *reach_block(struct search *search, uintptr_t block, uintptr_t header_at)
{
	const struct image *image = search->division->image;
	struct reached *reached = g_new0(struct reached, 1);
	struct block_header header;
	g_hash_table_insert(search->blocks, (void *)block, reached);
	if (!image_read(image, header_at, &header, sizeof header) || header.flags & BLOCK_IS_FREE)
		return reached;
	search->has_failed |= header.block != block || header.size < GRANULE;
	search->bytes += (header.size + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
	const bool is_scanned = header.others[0] && !search->has_failed;
	if (is_scanned && header.size > BLOCK_BYTES / 2) {
		add_work(search, (struct range){block, block + header.size}, NULL);
	} else if (is_scanned) {
		reached->object_size = header.size;
		reached->words = g_malloc0(BLOCK_BYTES);
		image_read(image, block, reached->words, BLOCK_BYTES);
	}
	return reached;
}

static void follow(struct search *search, uintptr_t word)
{
	uintptr_t block = word / BLOCK_BYTES * BLOCK_BYTES;
	const uintptr_t header = find_header(search, &block);
	struct reached *reached = g_hash_table_lookup(search->blocks, (void *)block);
	if (header && !reached)
		reached = reach_block(search, block, header);
	if (!header || !reached->words)
		return;
	const size_t size = reached->object_size, index = (word - block) / size,
	             offset = index * size;
	if (offset + size > BLOCK_BYTES || reached->marks[index / CHAR_BIT] >> index % CHAR_BIT & 1)
		return;
	reached->marks[index / CHAR_BIT] |= (uint8_t)(1 << index % CHAR_BIT);
	add_work(search, (struct range){block + offset, block + offset + size},
	         reached->words + offset / sizeof word);
}

static size_t number_of(const struct search *search, const struct range *stack)
{
	return (size_t)(stack - (const struct range *)search->division->stacks->data);
}

static void use_stack_from(struct search *search, const struct range *stack, uintptr_t address)
{
	uintptr_t *top = &search->stack_tops[number_of(search, stack)];
	const uintptr_t end = *top ? *top : stack->end;
	if (address < end)
		add_work(search, (struct range){ *top = address / sizeof end * sizeof end, end},
		         NULL);
}

/*
 * A suspended fiber's stack pointer is saved somewhere outside its stack. So such a stack is in use
 * from the lowest resident address to which anything else points.
 */
static void take_words(uintptr_t address, const uintptr_t *words, size_t count, void *data)
{
	struct search *search = data;
	const struct division *division = search->division;
	for (size_t i = 0; i < count; i++) {
		if (range_find(division->heap, words[i])) {
			follow(search, words[i]);
			continue;
		}
		const struct range *stack = range_find(division->stacks, words[i]);
		if (stack && !search->has_thread[number_of(search, stack)] &&
		    !range_contains(*stack, address) && !range_contains(search->libgc, address) &&
		    range_find(division->pages[MEMORY_STACKS], words[i]))
			use_stack_from(search, stack, words[i]);
	}
}

/* libgc does not scan its own marker threads, whose stacks are full of old addresses. */
static bool is_marker(const struct search *search, const char *id)
{
	g_autofree char *file = g_strdup_printf("task/%s/comm", id),
	                *name = proc_read(search->division->image->pid, file, NULL);
	return name && g_str_has_prefix(name, "GC-marker-");
}

/* The file of a thread that is blocked ends with its stack pointer and its program counter. */
static bool add_thread(struct search *search, const char *id)
{
	g_autofree char *name = g_strdup_printf("task/%s/syscall", id),
	                *line = proc_read(search->division->image->pid, name, NULL);
	g_auto(GStrv) fields = g_strsplit(line ? line : "", " ", 0);
	const unsigned count = g_strv_length(fields);
	const struct range *stack =
	        count < 3 ? NULL
	                  : range_find(search->division->stacks,
	                               g_ascii_strtoull(fields[count - 2], NULL, 16));
	if (!stack)
		return false;
	search->has_thread[number_of(search, stack)] = true;
	if (is_marker(search, id))
		search->stack_tops[number_of(search, stack)] = stack->end;
	else
		use_stack_from(search, stack, g_ascii_strtoull(fields[count - 2], NULL, 16));
	return true;
}

static bool add_roots(struct search *search, struct range libgc_arrays)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", search->division->image->pid);
	g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
	for (const char *id; threads && (id = g_dir_read_name(threads));)
		if (!add_thread(search, id))
			return false;
	g_autoptr(GArray) excluded = g_array_append_val(ranges_new(), libgc_arrays),
	                  variables =
	                          ranges_without(search->division->pages[MEMORY_STATIC], excluded);
	FOR_EACH_ITEM (const struct range, range, variables)
		add_work(search, *range, NULL);
	return threads;
}

static void do_pending_work(struct search *search, int64_t deadline)
{
	enum { OBJECTS_PER_CHECK = 1024 };
	for (unsigned done = 0; search->pending->len && !search->has_failed; done++) {
		struct work work =
		        g_array_index(search->pending, struct work, search->pending->len - 1);
		g_array_set_size(search->pending, search->pending->len - 1);
		if (work.range.end - work.range.start > PIECE_BYTES) {
			add_work(search,
			         (struct range){work.range.start + PIECE_BYTES, work.range.end},
			         NULL);
			work.range.end = work.range.start + PIECE_BYTES;
		}
		if (work.words)
			take_words(work.range.start, work.words,
			           (work.range.end - work.range.start) / sizeof *work.words,
			           search);
		else
			image_visit(search->division->image, work.range, 0, take_words, search);
		search->has_failed |= search->bytes > search->most_bytes ||
		                      ((!work.words || done % OBJECTS_PER_CHECK == 0) &&
		                       proc_own_thread_ns() > deadline);
	}
}

/* If nothing points into a stack, all of its resident pages count. */
static void add_other_stacks(struct search *search)
{
	FOR_EACH_ITEM (const struct range, pages, search->division->pages[MEMORY_STACKS]) {
		const struct range *stack = range_find(search->division->stacks, pages->start);
		if (stack && !search->stack_tops[number_of(search, stack)])
			add_work(search, *pages, NULL);
	}
}

uint64_t reachable_bytes(const struct division *division, struct range libgc_arrays,
                         uint64_t most_bytes, int64_t most_ns)
{
	const int64_t deadline = proc_own_thread_ns() + most_ns;
	const struct loaded_module *libgc = modules_at(division->modules, libgc_arrays.start);
	g_autoptr(GHashTable) bottoms = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	                      blocks = g_hash_table_new_full(NULL, NULL, NULL, reached_free);
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct work));
	g_autofree uintptr_t *stack_tops = g_new0(uintptr_t, division->stacks->len + 1);
	g_autofree bool *has_thread = g_new0(bool, division->stacks->len + 1);
	struct search search = {division,
	                        libgc_arrays.end - TOP_INDEX_BYTES,
	                        libgc && MODULE_IS_NAMED(libgc, "libgc") ? libgc->range
	                                                                 : (struct range){0},
	                        bottoms,
	                        blocks,
	                        pending,
	                        stack_tops,
	                        has_thread,
	                        .most_bytes = most_bytes};
	const uintptr_t first_key =
	        ((const struct range *)division->heap->data)->start >> BLOCK_BITS >> BOTTOM_BITS;
	search.has_failed = find_bottom(&search, first_key)->key != first_key ||
	                    !add_roots(&search, libgc_arrays);
	do_pending_work(&search, deadline);
	add_other_stacks(&search);
	do_pending_work(&search, deadline);
	return search.has_failed ? 0 : MAX(search.bytes, BLOCK_BYTES);
}
