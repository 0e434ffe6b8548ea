#include "contents.h"

#include "format/value_sampler.h"
#include "inspect/languages/language.h"
#include "marking.h"

struct source {
	struct value_source base; /* must come first */
	const struct heap *heap;
	struct contents_sink sink;
};

static struct sampled_object describe(const struct source *source, struct place place)
{
	const size_t header = place_header_words(place) * HEAP_WORD;
	return (struct sampled_object){place_start(place) + header, place.block->size - header,
	                               source->sink.node_of(source->sink.writer, place_slot(place)),
	                               place.block->descriptor != 0};
}

static bool find(const struct value_source *base, uintptr_t address, struct sampled_object *object)
{
	const struct source *source = (const void *)base;
	struct place place;
	if (!blocks_locate(&source->heap->blocks, address, &place) ||
	    !slots_have(source->heap->live, place_slot(place)))
		return false;
	*object = describe(source, place);
	return true;
}

static bool read_memory(const struct value_source *base, uintptr_t address, void *into, size_t size)
{
	const struct target *target = &((const struct source *)base)->heap->target;
	return target->read(target, address, into, size);
}

static void put(const struct value_source *base, const uint8_t *record, size_t length)
{
	const struct contents_sink *sink = &((const struct source *)base)->sink;
	sink->put(sink->writer, record, length);
}

static void add_roots(struct value_sampler *sampler, const struct root_words *root)
{
	for (size_t i = 0; root->kind != HEAP_ROOT_COLLECTOR && i < root_word_count(root); i++)
		value_sampler_add_root(sampler,
		                       root->range.start ? root->range.start + i * HEAP_WORD : 0,
		                       root->words[i]);
}

void contents_write(const struct heap *heap, const GArray *labels, struct contents_sink sink)
{
	const struct source source = {{sink.nodes, find, read_memory, put}, heap, sink};
	g_autofree struct value_sampler *sampler = g_new0(struct value_sampler, 1);
	sampler->source = &source.base;
	FOR_EACH_SLOT (place, heap, heap->live) {
		const struct sampled_object object = describe(&source, place);
		value_sampler_offer(sampler, &object);
		if (block_is_uncollectable(place.block))
			value_sampler_add_root(sampler, object.address, object.address);
	}
	FOR_EACH_ITEM (const struct found_label, label, labels)
		if (label->offset == LABEL_VARIABLE)
			value_sampler_add_root(sampler, 0, label->object);
	FOR_EACH_ITEM (const struct root_words, root, heap->roots)
		add_roots(sampler, root);
	value_sampler_finish(sampler);
}
