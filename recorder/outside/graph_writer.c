#include "graph_writer.h"

#include "bits.h"
#include "contents.h"
#include "inspect/languages/language.h"
#include "inspect/spare_capacity.h"
#include "marking.h"
#include "tracked.h"

enum {
	LONGEST_TEXT = 120,
	LONGEST_RECORD = HEAP_VALUE_BYTES + 4 * WIRE_VARINT_MAX + sizeof(heap_check_t)
};

struct spare_range {
	uint64_t node, container, first, end;
};

struct graph {
	struct ctf_writer *writer;
	const struct heap *heap;
	uint32_t *nodes_before; /* for each word of the set of live slots */
	struct record record;
	enum heap_part part;
	uint8_t *out, *limit;
	GArray *spare;    /* struct spare_range */
	uint32_t storage; /* the node that is being searched for spare capacity */
	uint64_t first_id;
	uint64_t node, word, next_id; /* of the packet's latest record, for the next one's steps */
	uint8_t bytes[RECORD_BYTES];
};

static void end_packet(struct graph *graph)
{
	if (graph->out > graph->bytes + 1) {
		graph->record.length =
		        heap_append_check(graph->bytes, (uint32_t)(graph->out - graph->bytes));
		ctf_write(graph->writer, &graph->record);
		graph->record.heap.sequence++;
	}
}

static void begin_part(struct graph *graph, enum heap_part part)
{
	end_packet(graph);
	graph->part = part;
	graph->out = wire_put(graph->bytes, part);
	graph->node = graph->word = graph->next_id = 0;
}

/* Makes room for one more record. Returns true if it will be the first of its packet. */
static inline bool advance(struct graph *graph)
{
	if (G_UNLIKELY(graph->out >= graph->limit))
		begin_part(graph, graph->part);
	return graph->out == graph->bytes + 1;
}

static inline void put(struct graph *graph, uint64_t number)
{
	graph->out = wire_put(graph->out, number);
}

static void put_text(struct graph *graph, const char *text)
{
	const char *end;
	g_utf8_validate(text, (gssize)strnlen(text, LONGEST_TEXT), &end);
	put(graph, (uint64_t)(end - text));
	graph->out = mempcpy(graph->out, text, (size_t)(end - text));
}

/* The nodes are the live slots, in their order. */
static inline uint32_t node_of(const struct graph *graph, uint32_t slot)
{
	const uint64_t before = graph->heap->live[slot / 64] & ((UINT64_C(1) << slot % 64) - 1);
	return graph->nodes_before[slot / 64] + bits_in(before);
}

static uint32_t number_nodes(struct graph *graph)
{
	uint32_t nodes = 0;
	for (size_t i = 0; i < blocks_set_words(&graph->heap->blocks); i++) {
		graph->nodes_before[i] = nodes;
		nodes += bits_in(graph->heap->live[i]);
	}
	return nodes;
}

static void put_tracked(struct place place, uint64_t id, detail_t detail, void *data)
{
	struct graph *graph = data;
	const enum heap_part part = !id ? HEAP_SITED : detail ? HEAP_IDENTIFIED : HEAP_OBJECTS;
	const uint32_t node = node_of(graph, place_slot(place));
	if (id && id < graph->first_id)
		return;
	if (graph->part != part)
		begin_part(graph, part);
	advance(graph);
	if (id) {
		put(graph, wire_step(graph->node, node) * 2 + (id != graph->next_id));
		if (id != graph->next_id)
			put(graph, id - graph->next_id);
	} else {
		put(graph, wire_step(graph->node, node));
	}
	if (part != HEAP_OBJECTS) {
		put(graph, detail_site(detail));
		put(graph, detail_size(detail));
	}
	graph->node = node;
	graph->next_id = id + 1;
}

static void put_found(struct graph *graph, const struct typing *typing, const uint64_t *found)
{
	const struct heap *heap = graph->heap;
	uint64_t node = 0;
	begin_part(graph, HEAP_FOUND);
	FOR_EACH_SLOT (place, heap, heap->live) {
		if (slots_have(found, place_slot(place))) {
			advance(graph);
			put(graph, wire_step(graph->node, node));
			put(graph, typing->of_slot[place_slot(place)]);
			put(graph, graph_object_size(typing, place));
			graph->node = node;
		}
		node++;
	}
}

/* For the program, an object starts after its debug header. */
static inline bool is_interior(struct place place)
{
	return place.offset && place.offset != place_header_words(place) * HEAP_WORD;
}

static void put_root(struct graph *graph, enum heap_root kind, uint64_t where, struct place target)
{
	advance(graph);
	put(graph, kind);
	put(graph, where);
	put(graph, (uint64_t)node_of(graph, place_slot(target)) * 2 + is_interior(target));
}

static void take_spare(void *data, enum heap_container container, size_t first, size_t end)
{
	struct graph *graph = data;
	g_array_append_vals(graph->spare,
	                    &(struct spare_range){graph->storage, container, first, end}, 1);
}

/* The pointer to the target is `words[index]`. */
static inline void note_spare(struct graph *graph, const uintptr_t *words, size_t count,
                              size_t index, struct place target)
{
	const struct storage_pointer pointer = {
	        words, count, index, target.offset, target.block->size, graph->heap->is_crystal};
	if (G_LIKELY(!spare_may_lie_behind(&pointer)) || !target.block->descriptor)
		return;
	graph->storage = node_of(graph, place_slot(target));
	spare_find(&graph->heap->target, &pointer, place_words(target), take_spare, graph);
}

static void put_spare(struct graph *graph)
{
	begin_part(graph, HEAP_SPARE);
	FOR_EACH_ITEM (const struct spare_range, range, graph->spare) {
		advance(graph);
		put(graph, range->node);
		put(graph, range->container);
		put(graph, range->first);
		put(graph, range->end - range->first);
	}
}

static void put_root_words(struct graph *graph, const struct root_words *root)
{
	struct place target;
	for (size_t i = 0; i < root_word_count(root); i++) {
		const uint64_t address = root->range.start + i * HEAP_WORD;
		if (!heap_follow(graph->heap, root->words[i], root_is_stack(root), &target) ||
		    !slots_have(graph->heap->live, place_slot(target)))
			continue;
		put_root(graph, root->kind, root->kind == HEAP_ROOT_STATIC ? address : root->where,
		         target);
		if (root->kind == HEAP_ROOT_STACK_WORD)
			put(graph, address);
		note_spare(graph, root->words, root_word_count(root), i, target);
	}
}

static void put_roots(struct graph *graph)
{
	const struct heap *heap = graph->heap;
	begin_part(graph, HEAP_ROOTS);
	FOR_EACH_ITEM (const struct root_words, root, heap->roots)
		put_root_words(graph, root);
	FOR_EACH_ITEM (const struct block, block, heap->blocks.all)
		for (uint32_t i = 0; block_is_uncollectable(block) && i < block->count; i++)
			if (heap_is_explained(heap, block->first_slot + i))
				put_root(graph, HEAP_ROOT_UNCOLLECTABLE, 0,
				         (struct place){block, i, 0});
}

static inline void put_edge(struct graph *graph, uint64_t source, uint64_t word,
                            struct place target)
{
	const bool is_new = advance(graph) || source != graph->node;
	put(graph, (word - (is_new ? 0 : graph->word)) << HEAP_EDGE_BITS |
	                   (is_interior(target) ? HEAP_EDGE_INTERIOR : 0U) |
	                   (is_new ? HEAP_EDGE_NEW_SOURCE : 0U));
	if (is_new)
		put(graph, source - graph->node);
	put(graph, wire_step(source, node_of(graph, place_slot(target))));
	graph->node = source;
	graph->word = word;
}

static void put_edges(struct graph *graph)
{
	const struct heap *heap = graph->heap;
	uint64_t node = 0;
	begin_part(graph, HEAP_EDGES);
	FOR_EACH_SLOT (place, heap, heap->live) {
		struct pointers pointers = heap_pointers(heap, place);
		struct place target;
		const size_t header = pointers.next =
		        pointers.scanned.words ? place_header_words(place) : 0;
		while (heap_next_pointer(heap, &pointers, &target))
			if (slots_have(heap->live, place_slot(target)) &&
			    place_slot(target) != place_slot(place)) {
				put_edge(graph, node, pointers.next - 1 - header, target);
				note_spare(graph, pointers.words, place.block->size / HEAP_WORD,
				           pointers.next - 1, target);
			}
		node++;
	}
}

static void put_threads(struct graph *graph, const GArray *frames)
{
	begin_part(graph, HEAP_THREADS);
	FOR_EACH_ITEM (const struct image_thread, thread, graph->heap->image->threads) {
		advance(graph);
		put(graph, thread->id);
		put_text(graph, thread->name);
	}
	begin_part(graph, HEAP_FRAMES);
	FOR_EACH_ITEM (const struct stack_frame, frame, frames) {
		advance(graph);
		put(graph, frame->range.start);
		put(graph, frame->range.end - frame->range.start);
		put(graph, frame->return_address);
	}
}

static void put_labels(struct graph *graph, const GArray *labels)
{
	struct place place;
	begin_part(graph, HEAP_LABELS);
	FOR_EACH_ITEM (const struct found_label, label, labels) {
		if (!blocks_locate(&graph->heap->blocks, label->object, &place) ||
		    !slots_have(graph->heap->live, place_slot(place)))
			continue;
		advance(graph);
		put(graph, node_of(graph, place_slot(place)));
		put(graph, label->offset == LABEL_VARIABLE ? 0 : 1 + label->offset / HEAP_WORD);
		put_text(graph, label->name);
	}
}

static uint32_t node_for_contents(const void *graph, uint32_t slot)
{
	return node_of(graph, slot);
}

static void put_contents(void *data, const uint8_t *record, size_t length)
{
	struct graph *graph = data;
	advance(graph);
	graph->out = mempcpy(graph->out, record, length);
}

void graph_write(struct ctf_writer *writer, const struct typing_input *input,
                 const struct typing *typing, const struct graph_choice *choice)
{
	const struct heap *heap = input->heap;
	g_autofree uint32_t *nodes_before = g_new(uint32_t, blocks_set_words(&heap->blocks));
	g_autofree struct graph *graph = g_new(struct graph, 1);
	g_autoptr(GArray) spare = g_array_new(FALSE, FALSE, sizeof(struct spare_range));
	*graph = (struct graph){writer,
	                        heap,
	                        nodes_before,
	                        RECORD_WITH_BYTES(heap, graph->bytes, 0, .snapshot = heap->time),
	                        .spare = spare,
	                        .first_id = choice->first_id,
	                        .out = graph->bytes,
	                        .limit = graph->bytes + RECORD_BYTES - LONGEST_RECORD};
	begin_part(graph, HEAP_BEGIN);
	const uint32_t nodes = number_nodes(graph);
	put(graph, nodes);
	put(graph, false);
	put(graph, heap->tracked.young_id + heap->tracked.count - heap->tracked.old);
	put(graph, heap->time);
	tracked_visit(heap, put_tracked, graph);
	put_found(graph, typing, choice->found);
	put_threads(graph, input->frames);
	put_roots(graph);
	put_edges(graph);
	put_spare(graph);
	put_labels(graph, typing->labels);
	begin_part(graph, HEAP_VALUES);
	if (choice->has_values)
		contents_write(
		        heap, typing->labels,
		        (struct contents_sink){graph, nodes, node_for_contents, put_contents});
	begin_part(graph, HEAP_END);
	put(graph, heap->pause);
	put(graph, 0);
	end_packet(graph);
}
