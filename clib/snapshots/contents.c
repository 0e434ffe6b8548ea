#include "contents.h"

#include "format/value_sampler.h"
#include "languages/languages.h"
#include "libgc/peek.h"
#include "scan.h"

_Static_assert(VALUE_RECORD_MAX + sizeof(heap_check_t) <= SPOOL_RECORD_MAX, "a record must fit");

struct source {
	struct value_source base; /* must come first */
	const struct blocks *blocks;
	struct spool *spool;
};

/* This is static because a language passes nothing but the label to add_variable(). */
static struct value_sampler *sampler;

static struct sampled_object describe(uintptr_t slot, size_t size, uint32_t node, int kind)
{
	const size_t header = scan_header_bytes(slot, size, kind);
	return (struct sampled_object){slot + header, size - header, node,
	                               kind != KIND_ATOMIC && !(kind == KIND_ATOMIC_UNCOLLECTABLE &&
	                                                        layout_is_uncollectable(kind))};
}

static bool find(const struct value_source *base, uintptr_t address, struct sampled_object *object)
{
	struct place place;
	if (!blocks_find(((const struct source *)base)->blocks, address, &place))
		return false;
	const uintptr_t slot = address - place.offset;
	*object = describe(slot, place.block->size, place.node,
	                   libgc.GC_get_kind_and_size((void *)slot, NULL));
	return true;
}

static bool read_memory(__attribute__((unused)) const struct value_source *base, uintptr_t address,
                        void *into, size_t size)
{
	return peek(address, into, size);
}

static void put(const struct value_source *base, const uint8_t *record, size_t length)
{
	struct spool *spool = ((const struct source *)base)->spool;
	spool_advance(spool);
	spool->out = mempcpy(spool->out, record, length);
}

static void add_variable(uintptr_t object, size_t offset, __attribute__((unused)) const char *name)
{
	if (offset == LABEL_VARIABLE)
		value_sampler_add_root(sampler, 0, object);
}

static void offer_block(const struct blocks *blocks, const struct block *block, bool reads_labels)
{
	const int kind = libgc.GC_get_kind_and_size((void *)block->start, NULL);
	uint32_t node = block->first_node;
	for (size_t word = 0; word < blocks->words; word++) {
		for (uint64_t rest = block->slots[word].marked; rest; rest &= rest - 1) {
			const uintptr_t slot =
			        block->start +
			        (word * 64 + (size_t)__builtin_ctzll(rest)) * block->size;
			const struct sampled_object object =
			        describe(slot, block->size, node++, kind);
			value_sampler_offer(sampler, &object);
			if (layout_is_uncollectable(kind))
				value_sampler_add_root(sampler, slot, slot);
			if (reads_labels)
				languages_label((const void *)slot, add_variable);
		}
	}
}

static void add_roots(const struct ranges *ranges, const struct range *range)
{
	const uintptr_t *word = ranges_words(ranges, range);
	for (uintptr_t at = range->span.start; at + HEAP_WORD <= range->span.end; at += HEAP_WORD)
		value_sampler_add_root(sampler, at, *word++);
}

void contents_put(struct spool *spool, const struct blocks *blocks, const struct ranges *ranges)
{
	const struct source source = {{blocks->nodes, find, read_memory, put}, blocks, spool};
	const struct range *all = ranges->all.start;
	struct region memory = {0};
	spool_begin(spool, HEAP_VALUES);
	if (!region_reserve(&memory, sizeof *sampler))
		return;
	sampler = memory.start;
	sampler->source = &source.base;
	for (size_t i = 0; i < blocks->count; i++)
		offer_block(blocks, block_at(blocks, i),
		            !spool->holds_back && languages_have_labels());
	for (size_t i = 0; i < ranges->count; i++)
		if (all[i].kind != HEAP_ROOT_COLLECTOR)
			add_roots(ranges, &all[i]);
	value_sampler_finish(sampler);
	sampler = NULL;
	region_release(&memory);
}
