#include "blocks.h"

#include "failure.h"
#include "format/heap_wire.h"
#include "heap/large_array.h"
#include "inspect/block_index.h"

enum {
	TABLES = 1 << (ADDRESS_BITS - TABLE_ADDRESS_BITS),
	LONGEST_HEADER = sizeof(struct block_header) + (1 << LARGEST_BLOCK_BITS) / GRANULE + 1,
	WINDOW_STEP = 8192,
	WINDOWS = 512,
	HEADERS_FOR_PROOF = 64,
};

/* Headers lie close together, so they are read through a cache of windows on the process. */
struct window {
	uintptr_t start;
	size_t size;
	uint8_t bytes[WINDOW_STEP + LONGEST_HEADER];
};

/* A build has a mark for each granule or for each object, in a byte or in a bit. */
struct mark_layout {
	bool is_per_object, is_bit;
};

struct reading {
	struct blocks *blocks;
	const struct image *image;
	struct window *windows;
	size_t block_size, header_size;
	struct mark_layout layout;
	uint64_t covered; /* the end of the latest block */
};

/* Returns null if the header is unreadable. */
static const struct block_header *header_at(struct reading *reading, uintptr_t address)
{
	const uintptr_t start = address / WINDOW_STEP * WINDOW_STEP;
	struct window *window = &reading->windows[start / WINDOW_STEP % WINDOWS];
	if (address % sizeof address)
		return NULL;
	if (address - window->start >= WINDOW_STEP || !window->size) {
		const struct mapping *mapping = image_mapping(reading->image, address);
		window->start = mapping ? MAX(start, mapping->range.start / 8 * 8) : start;
		window->size = reading->image->read(reading->image, window->start, window->bytes,
		                                    WINDOW_STEP + reading->header_size);
		ranges_extend(reading->blocks->index_ranges,
		              (struct range){window->start, window->start + window->size});
	}
	return address - window->start + sizeof(struct block_header) <= window->size
	               ? (const void *)(window->bytes + (address - window->start))
	               : NULL;
}

static size_t count_in(const struct reading *reading, size_t size)
{
	return MAX(reading->block_size / size, 1);
}

static bool is_large(const struct reading *reading, size_t size)
{
	return size > reading->block_size / 2;
}

/* A header with a mark for each object lacks one word before its marks. */
static bool has_mark(const struct block_header *header, struct mark_layout layout, size_t number)
{
	const uint8_t *marks = (const uint8_t *)header + offsetof(struct block_header, marks) -
	                       (layout.is_per_object ? sizeof(uintptr_t) : 0);
	return layout.is_bit ? marks[number / 8] >> number % 8 & 1 : marks[number] == 1;
}

/* libgc sets the mark that follows those of a block's objects. */
static bool has_final_mark(const struct reading *reading, const struct block_header *header,
                           struct mark_layout layout)
{
	const size_t count = count_in(reading, header->size);
	return has_mark(header, layout,
	                layout.is_per_object              ? count
	                : is_large(reading, header->size) ? reading->block_size / GRANULE
	                                                  : count * header->size / GRANULE);
}

static bool is_in_use(const struct reading *reading, const struct block_header *header,
                      uintptr_t address)
{
	return header && !(header->flags & BLOCK_IS_FREE) && header->block == address &&
	       header->kind < MOST_KINDS && header->size && !(header->size >> ADDRESS_BITS) &&
	       (header->size % GRANULE == 0 || is_large(reading, header->size));
}

static uintptr_t address_in(const struct reading *reading, const struct bottom_index *bottom,
                            size_t entry)
{
	return (bottom->key << BOTTOM_BITS | entry) << reading->blocks->bits;
}

/*
 * Chooses the layout in which most headers have their final mark. A collection may be clearing the
 * marks of one of them. Returns false if no layout fits.
 */
static bool prove_marks(struct reading *reading, const GArray *bottoms)
{
	static const struct mark_layout layouts[] = {
	        {false, false}, {true, false}, {false, true}, {true, true}};
	unsigned tried = 0, fits[G_N_ELEMENTS(layouts)] = {0}, best = 0;
	FOR_EACH_ITEM (const struct bottom_index, bottom, bottoms) {
		for (size_t i = 0; i < BOTTOM_ENTRIES && tried < HEADERS_FOR_PROOF; i++) {
			const struct block_header *header =
			        bottom->headers[i] >= reading->block_size
			                ? header_at(reading, bottom->headers[i])
			                : NULL;
			if (!is_in_use(reading, header, address_in(reading, bottom, i)))
				continue;
			tried++;
			for (size_t j = 0; j < G_N_ELEMENTS(layouts); j++)
				fits[j] += has_final_mark(reading, header, layouts[j]);
		}
	}
	for (unsigned j = 0; j < G_N_ELEMENTS(layouts); j++)
		best = fits[j] > fits[best] ? j : best;
	reading->layout = layouts[best];
	return fits[best] + 1 >= tried;
}

static void enter_page(struct blocks *blocks, uintptr_t address)
{
	uint32_t **table = &blocks->tables[address >> TABLE_ADDRESS_BITS];
	if (!*table)
		*table = large_array_new((size_t)1 << (TABLE_ADDRESS_BITS - blocks->bits),
		                         sizeof **table);
	(*table)[(uint32_t)address >> blocks->bits] = blocks->all->len;
	blocks->least = blocks->extent ? blocks->least : address;
	blocks->extent = address + ((size_t)1 << blocks->bits) - blocks->least;
	blocks->used_bytes += (size_t)1 << blocks->bits;
	ranges_extend(blocks->heap_ranges, (struct range){address, blocks->least + blocks->extent});
}

static void add_block(struct reading *reading, const struct block_header *header)
{
	struct blocks *blocks = reading->blocks;
	const size_t size = (header->size + GRANULE - 1) / GRANULE * GRANULE,
	             step = reading->layout.is_per_object ? 1 : size / GRANULE;
	const struct block block = {
	        .start = header->block,
	        .size = size,
	        .descriptor = header->others[0],
	        .first_slot = blocks->slots,
	        .inverse = is_large(reading, size) ? 0 : (uint32_t)(UINT32_MAX / size + 1),
	        .count = (uint16_t)count_in(reading, size),
	        .kind = header->kind,
	        .flags = header->flags};
	g_array_append_val(blocks->all, block);
	blocks->slots += block.count;
	g_array_set_size(blocks->marks, (unsigned)blocks_set_words(blocks));
	uint64_t *marks = (void *)blocks->marks->data;
	for (uint32_t i = 0, slot = block.first_slot; i < block.count; i++, slot++)
		marks[slot / 64] |= (uint64_t)has_mark(header, reading->layout, i * step)
		                    << slot % 64;
	enter_page(blocks, block.start);
	reading->covered = block.start + reading->block_size;
}

static struct block *last_block(const struct blocks *blocks)
{
	return blocks->all->len ? &g_array_index(blocks->all, struct block, blocks->all->len - 1)
	                        : NULL;
}

/* A large object ends where the index stops having entries for it, whatever its header says. */
static void end_block(struct reading *reading)
{
	struct block *last = last_block(reading->blocks);
	if (!last || last->start + last->size <= reading->covered)
		return;
	last->size = reading->covered - last->start;
	reading->blocks->contradictions++;
}

static void add_free_run(struct blocks *blocks, uintptr_t address,
                         const struct block_header *header)
{
	*(header->flags & BLOCK_IS_UNMAPPED ? &blocks->unmapped_bytes : &blocks->free_bytes) +=
	        header->size;
	ranges_extend(blocks->heap_ranges, (struct range){address, address + header->size});
}

/* A small number in place of a header says that the block continues a large object. */
static void take_entry(struct reading *reading, uintptr_t address, uintptr_t entry)
{
	struct blocks *blocks = reading->blocks;
	const struct block *last = last_block(blocks);
	if (entry < reading->block_size) {
		if (!last || address != reading->covered || address >= last->start + last->size)
			return;
		enter_page(blocks, address);
		reading->covered += reading->block_size;
		return;
	}
	const struct block_header *header = header_at(reading, entry);
	end_block(reading);
	if (header && header->flags & BLOCK_IS_FREE && !(header->size >> ADDRESS_BITS))
		add_free_run(blocks, address, header);
	else if (is_in_use(reading, header, address) && image_mapping(reading->image, address))
		add_block(reading, header);
	else
		blocks->contradictions++;
}

static int by_key(const void *left, const void *right)
{
	const struct bottom_index *a = left, *b = right;
	return (a->key > b->key) - (a->key < b->key);
}

/* Returns all bottom indexes, by rising address. A chain that has a key twice is damaged. */
static GArray *read_bottoms(struct reading *reading, const struct libgc_arrays *arrays)
{
	GArray *bottoms = g_array_new(FALSE, FALSE, sizeof(struct bottom_index));
	g_autoptr(GHashTable) keys = g_hash_table_new(NULL, NULL);
	uintptr_t top[TOP_INDEX_ENTRIES] = {0};
	struct bottom_index bottom;
	image_read(reading->image, arrays->top_index, top, sizeof top);
	for (size_t i = 0; i < TOP_INDEX_ENTRIES; i++) {
		for (uintptr_t at = top[i]; at != arrays->empty_bottom; at = bottom.same_slot) {
			if (!image_read(reading->image, at, &bottom, sizeof bottom) ||
			    bottom.key % TOP_INDEX_ENTRIES != i ||
			    bottom.key >> (ADDRESS_BITS - BOTTOM_BITS - arrays->block_bits) ||
			    !g_hash_table_add(keys, GSIZE_TO_POINTER(bottom.key))) {
				reading->blocks->contradictions += at || !top[i];
				break;
			}
			g_array_append_val(bottoms, bottom);
			ranges_extend(reading->blocks->index_ranges,
			              (struct range){at, at + sizeof bottom});
		}
	}
	g_array_sort(bottoms, by_key);
	return bottoms;
}

bool blocks_read(struct blocks *blocks, const struct image *image,
                 const struct libgc_arrays *arrays, GError **error)
{
	const size_t block_size = (size_t)1 << arrays->block_bits;
	g_autofree struct window *windows = g_new0(struct window, WINDOWS);
	struct reading reading = {blocks, image, windows, block_size,
	                          .header_size =
	                                  sizeof(struct block_header) + block_size / GRANULE + 1};
	*blocks = (struct blocks){.all = g_array_new(FALSE, FALSE, sizeof(struct block)),
	                          .bits = arrays->block_bits,
	                          .tables = g_new0(uint32_t *, TABLES),
	                          .marks = g_array_new(FALSE, TRUE, sizeof(uint64_t)),
	                          .heap_ranges = ranges_new(),
	                          .index_ranges = ranges_new()};
	g_array_set_size(blocks->marks, 1);
	g_autoptr(GArray) bottoms = read_bottoms(&reading, arrays);
	if (!prove_marks(&reading, bottoms))
		return fail(error,
		            "the libgc of %s has an unknown layout, or its heap is damaged: gclife "
		            "cannot read the headers of its blocks. It reads the usual builds of "
		            "8.0 to 8.3",
		            image->title);
	FOR_EACH_ITEM (const struct bottom_index, bottom, bottoms) {
		for (size_t i = 0; i < BOTTOM_ENTRIES; i++)
			if (bottom->headers[i])
				take_entry(&reading, address_in(&reading, bottom, i),
				           bottom->headers[i]);
		if (blocks->slots >=
		    HEAP_MAX_NODES - (BOTTOM_ENTRIES << LARGEST_BLOCK_BITS) / GRANULE)
			return fail(error, "%s has over 2 billion objects, which is gclife's limit",
			            image->title);
	}
	end_block(&reading);
	ranges_merge(blocks->heap_ranges);
	return true;
}

void blocks_clear(struct blocks *blocks)
{
	if (!blocks->all)
		return;
	for (size_t i = 0; i < TABLES; i++)
		large_array_free(blocks->tables[i]);
	g_free((void *)blocks->tables);
	g_array_unref(blocks->all);
	g_array_unref(blocks->marks);
	g_array_unref(blocks->heap_ranges);
	g_array_unref(blocks->index_ranges);
	*blocks = (struct blocks){0};
}

size_t blocks_copied_size(const struct blocks *blocks, const struct block *block)
{
	const size_t unit = (size_t)1 << blocks->bits;
	return block->descriptor ? (block->size + unit - 1) / unit * unit : unit;
}

bool blocks_order_copies(struct blocks *blocks, struct copies *copies)
{
	FOR_EACH_ITEM (struct block, block, blocks->all) {
		const struct range range = {block->start,
		                            block->start + blocks_copied_size(blocks, block)};
		if (!(block->bytes = copies_order(copies, range)))
			return false;
	}
	return true;
}
