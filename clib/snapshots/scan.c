#include "scan.h"

#include "libgc/block_headers.h"
#include "libgc/peek.h"
#include "objects/finalizer.h"
#include "spare_ranges.h"

enum verdict { UNTRIED, COUNTS, IGNORED };

struct scan {
	struct blocks blocks;
	struct spool spool;
	struct spare_ranges spare;
	bool all_interior;
	size_t debug_header;
	uint32_t source;   /* the node that the last edge came from */
	size_t word;       /* the index of that edge's word in the node */
	uint8_t *verdicts; /* for each offset, whether it is a registered displacement */
};

/* Returns true if a pointer this far into an object keeps the object alive. */
static __attribute__((noinline)) bool interior_counts(const struct scan *scan, uintptr_t address,
                                                      size_t offset)
{
	void *object = (void *)(address - offset);
	if (offset >= (size_t)1 << scan->blocks.bits)
		return scan->all_interior && !block_header_ignores_off_page(object);
	if (!scan->all_interior && scan->verdicts[offset] == UNTRIED) {
		bool marked;
		layout_mark_again(object, offset, &marked);
		scan->verdicts[offset] = marked ? COUNTS : IGNORED;
	}
	return scan->all_interior || scan->verdicts[offset] == COUNTS;
}

/* GC_finalized_malloc() stores its closure in the object's first word, with the low bit set. */
static bool has_closure(uintptr_t object)
{
	return finalizer_has_disclaimers() &&
	       libgc.GC_get_kind_and_size((void *)object, NULL) > KIND_ATOMIC_UNCOLLECTABLE &&
	       *(const uintptr_t *)object & 1;
}

/*
 * Returns true if the pointer is an interior one from the program's point of view. For the program,
 * an object starts after libgc's debug header or closure.
 */
static inline bool is_interior(const struct scan *scan, uintptr_t address,
                               const struct place *place)
{
	const uintptr_t object = address - place->offset;
	return place->offset &&
	       !(place->offset == scan->debug_header &&
	         (place->block->size < PEEK_PAGE || peek(object, &(char){0}, 1)) &&
	         layout_has_debug_header((const void *)object, object, place->block->size,
	                                 scan->debug_header)) &&
	       !(place->offset == HEAP_WORD && has_closure(object));
}

size_t scan_header_bytes(uintptr_t object, size_t size, int kind)
{
	const size_t header = libgc.GC_get_debug_header_size();
	if (size >= PEEK_PAGE && !peek(object, &(char){0}, 1))
		return 0;
	if (layout_has_debug_header((const void *)object, object, size, header))
		return header;
	return kind > KIND_ATOMIC_UNCOLLECTABLE && has_closure(object) ? HEAP_WORD : 0;
}

static void put_root(struct scan *scan, enum heap_root kind, uint64_t where, uint64_t target)
{
	spool_advance(&scan->spool);
	spool_put(&scan->spool, kind);
	spool_put(&scan->spool, where);
	spool_put(&scan->spool, target);
}

/* On a stack, and in any range that was pushed eagerly, every interior pointer counts. */
static void scan_range(struct scan *scan, const struct range *range, const uintptr_t *word)
{
	const uintptr_t *const words = word;
	for (uintptr_t at = range->span.start; at + HEAP_WORD <= range->span.end; at += HEAP_WORD) {
		const uintptr_t address = *word++;
		struct place place;
		const bool is_stack = range->kind == HEAP_ROOT_STACK;
		if (!blocks_find(&scan->blocks, address, &place) ||
		    (place.offset && !is_stack && !range->is_eager &&
		     !interior_counts(scan, address, place.offset)))
			continue;
		put_root(scan, is_stack ? HEAP_ROOT_STACK_WORD : range->kind,
		         range->kind == HEAP_ROOT_STATIC ? at
		         : is_stack                      ? range->thread
		                                         : (uintptr_t)range->pusher,
		         (uint64_t)place.node * 2 + is_interior(scan, address, &place));
		if (is_stack)
			spool_put(&scan->spool, at);
		spare_ranges_note(&scan->spare, words,
		                  (range->span.end - range->span.start) / HEAP_WORD,
		                  (size_t)(word - 1 - words), &place);
	}
}

static void put_marked(struct scan *scan, const struct ranges *ranges)
{
	const struct marked *all = ranges->marked.start;
	struct place place;
	for (size_t i = 0; i < ranges->marked_count; i++)
		if (blocks_find(&scan->blocks, all[i].address, &place))
			put_root(scan, HEAP_ROOT_MARKED, (uintptr_t)all[i].marker,
			         (uint64_t)place.node * 2);
}

static inline void put_edge(struct scan *scan, uint32_t source, size_t word, uint32_t target,
                            bool interior)
{
	const bool afresh = spool_advance(&scan->spool), is_new = afresh || source != scan->source;
	uint8_t *out =
	        wire_put(scan->spool.out, (word - (is_new ? 0 : scan->word)) << HEAP_EDGE_BITS |
	                                          (interior ? HEAP_EDGE_INTERIOR : 0U) |
	                                          (is_new ? HEAP_EDGE_NEW_SOURCE : 0U));
	if (is_new)
		out = wire_put(out, source - (afresh ? 0 : scan->source));
	scan->spool.out = wire_put(out, wire_step(source, target));
	scan->source = source;
	scan->word = word;
}

static inline void scan_word(struct scan *scan, uint32_t node, const uintptr_t *body, size_t count,
                             size_t word)
{
	const uintptr_t address = body[word];
	struct place place;
	if (!blocks_find(&scan->blocks, address, &place) || place.node == node ||
	    (place.offset && !interior_counts(scan, address, place.offset)))
		return;
	put_edge(scan, node, word, place.node, is_interior(scan, address, &place));
	spare_ranges_note(&scan->spare, body, count, word, &place);
}

/*
 * If the object has a mark procedure, any word may be an edge, since gclife cannot tell which words
 * the procedure follows.
 */
static inline void scan_object(struct scan *scan, uint32_t node, uintptr_t object, size_t size,
                               uintptr_t descriptor, bool is_plain)
{
	const size_t header =
	        layout_has_debug_header((const void *)object, object, size, scan->debug_header)
	                ? scan->debug_header / HEAP_WORD
	                : !is_plain && has_closure(object);
	const uintptr_t *body = (const uintptr_t *)object + header;
	const struct scanned scanned =
	        layout_scanned(&target_valid_memory, object, size, descriptor);
	for (size_t i = header; i < scanned.words; i++)
		if (layout_is_scanned(scanned, i))
			scan_word(scan, node, body, is_plain ? size / HEAP_WORD - header : 0,
			          i - header);
}

/*
 * Returns the mark descriptor of the block's objects, which is found by marking one of them again.
 * That is avoided for uncollectable objects: their marks persist between collections, so any error
 * that it caused in libgc's count of marks would persist too.
 */
static uintptr_t descriptor_of(const struct block *block, int kind)
{
	size_t word = 0;
	bool marked;
	if (kind == GC_I_PTRFREE || layout_is_uncollectable(kind))
		return kind == KIND_UNCOLLECTABLE ? block->size : 0;
	while (!block->slots[word].marked)
		word++;
	const size_t slot = word * 64 + (size_t)__builtin_ctzll(block->slots[word].marked);
	return layout_mark_again((void *)(block->start + slot * block->size), 0, &marked);
}

/*
 * Prefetches the block at `next` while it scans this one. That block can lie anywhere, so the
 * processor would not prefetch it unaided.
 */
static void scan_block(struct scan *scan, const struct block *block, uintptr_t next)
{
	const int kind = libgc.GC_get_kind_and_size((void *)block->start, NULL);
	const uintptr_t descriptor = descriptor_of(block, kind);
	uint32_t node = block->first_node;
	for (size_t word = 0; descriptor && word < scan->blocks.words; word++) {
		for (uint64_t rest = block->slots[word].marked; rest; rest &= rest - 1) {
			const size_t slot = word * 64 + (size_t)__builtin_ctzll(rest);
			const uintptr_t object = block->start + slot * block->size;
			__builtin_prefetch((const void *)(next + slot * block->size));
			scan_object(scan, node++, object, block->size, descriptor,
			            kind <= KIND_ATOMIC_UNCOLLECTABLE);
		}
	}
}

static void put_uncollectable(struct scan *scan, const struct block *block)
{
	uint32_t node = block->first_node;
	if (!layout_is_uncollectable(libgc.GC_get_kind_and_size((void *)block->start, NULL)))
		return;
	for (size_t word = 0; word < scan->blocks.words; word++)
		for (unsigned count = bits_in(block->slots[word].marked); count > 0; count--)
			put_root(scan, HEAP_ROOT_UNCOLLECTABLE, 0, (uint64_t)node++ * 2);
}

static void put_cycles(struct scan *scan, const struct finalizer_cycles *cycles)
{
	const struct pinned *all = cycles->pinned.start;
	struct place place;
	for (size_t i = 0; i < cycles->count; i++)
		if (all[i].holder && blocks_find(&scan->blocks, (uintptr_t)all[i].object, &place))
			put_root(scan, HEAP_ROOT_CYCLE, 0, (uint64_t)place.node * 2);
}

void scan_heap(const struct blocks *blocks, const struct ranges *ranges,
               const struct finalizer_cycles *cycles, struct spool *spool)
{
	static uint8_t verdicts[LARGEST_BLOCK]; /* static, because a fiber's stack may be small */
	struct scan scan = {.blocks = *blocks,
	                    .spool = *spool,
	                    .spare = spare_ranges_begin(),
	                    .all_interior = libgc.GC_get_all_interior_pointers(),
	                    .debug_header = libgc.GC_get_debug_header_size(),
	                    .source = UINT32_MAX,
	                    .verdicts = memset(verdicts, UNTRIED, (size_t)1 << blocks->bits)};
	const struct range *all = ranges->all.start;
	spool_begin(&scan.spool, HEAP_ROOTS);
	for (size_t i = 0; i < ranges->count; i++)
		scan_range(&scan, &all[i], ranges_words(ranges, &all[i]));
	put_cycles(&scan, cycles);
	put_marked(&scan, ranges);
	for (size_t i = 0; i < blocks->count; i++)
		put_uncollectable(&scan, block_at(blocks, i));
	scan.spool.part = HEAP_EDGES;
	scan.spool.limit = NULL; /* makes the first edge start a new packet */
	for (size_t i = 0; i < blocks->count; i++)
		scan_block(&scan, block_at(blocks, i),
		           block_at(blocks, i + 1 < blocks->count ? i + 1 : i)->start);
	spare_ranges_finish(&scan.spare, &scan.spool);
	*spool = scan.spool;
}
