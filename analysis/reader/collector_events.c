/* The events that describe collections, and what the runtime found during them. */
#include "events.h"
#include "format/wire.h"
#include "model/finalizer_cycles.h"
#include "model/overheads.h"
#include "model/population.h"

static void take_collection(struct event_state *state, const struct event *event)
{
	const struct collection_event *fields = &event->values.collection;
	struct process *process = event_process(state, event);
	process->check += fields->pause_ns + fields->heap_size + fields->census;
	if (!fields->census)
		overheads_count_scan(process);
	population_collected(
	        process->population,
	        (struct collection){
	                .number = fields->number,
	                .start = fields->start_ns + event->clock_offset,
	                .time = (fields->last_stop_ns ? fields->last_stop_ns : fields->start_ns) +
	                        event->clock_offset,
	                .pause = fields->last_stop_ns ? fields->last_pause_ns : fields->pause_ns,
	                .duration = fields->duration_ns,
	                .heap_size = fields->heap_size,
	                .free_bytes = fields->free_bytes,
	                .census = fields->census,
	                .is_partial = fields->partial});
}

static void take_sweep_end(struct event_state *state, const struct event *event)
{
	population_swept(event_process(state, event)->population);
}

static void take_live_total(struct event_state *state, const struct event *event)
{
	const struct live_total_event *fields = &event->values.live_total;
	GArray *all = event_process(state, event)->collections;
	struct collection *last =
	        all->len ? &g_array_index(all, struct collection, all->len - 1) : NULL;
	if (!last || last->number != fields->number)
		return;
	last->live_total = (double)fields->bytes;
	last->has_live_total = true;
}

static void take_pause(struct event_state *state, const struct event *event)
{
	const struct pause_event *fields = &event->values.pause;
	population_paused(event_process(state, event)->population,
	                  fields->start_ns + event->clock_offset, fields->pause_ns);
}

static void take_cycles(struct event_state *state, const struct event *event)
{
	const struct cycles_event *fields = &event->values.cycles;
	finalizer_cycles_add(event_process(state, event), fields->search,
	                     (const void *)fields->words.items,
	                     fields->words.count * sizeof(uint64_t) / sizeof(struct wire_pinned));
}

/* This event follows the `collection` event that it adds to. */
static void take_collector(struct event_state *state, const struct event *event)
{
	const struct collector_event *fields = &event->values.collector;
	struct process *process = event_process(state, event);
	if (!process->collections->len)
		return;
	g_array_index(process->collections, struct collection, process->collections->len - 1)
	        .collector = (struct collector){
	        .is_known = !(fields->flags & WIRE_COLLECTOR_USE_UNKNOWN) && fields->divisor,
	        .allocated = fields->allocated,
	        .freed = fields->freed,
	        .scanned_bytes = fields->scanned_bytes,
	        .atomic_bytes = fields->atomic_bytes,
	        .root_bytes = fields->root_bytes,
	        .unmapped_bytes = fields->unmapped_bytes,
	        .free_before = fields->free_before,
	        .divisor = fields->divisor,
	        .requested_heap = fields->requested_heap,
	        .initial_heap = fields->initial_heap,
	        .maximum_heap = fields->maximum_heap,
	        .own_maximum = fields->own_maximum,
	        .black_listed_bytes = fields->black_listed_bytes,
	        .flags = (uint32_t)fields->flags};
	process->collecting_thread =
	        fields->flags & (WIRE_COLLECTOR_ASKED | WIRE_COLLECTOR_FORCED) || process->sample
	                ? 0
	                : (uint32_t)fields->thread;
}

static void take_heap_growth(struct event_state *state, const struct event *event)
{
	const struct heap_growth_event *fields = &event->values.heap_growth;
	struct process *process = event_process(state, event);
	const struct heap_growth growth = {fields->heap_size, fields->allocated, fields->freed,
	                                   process->collections->len, (uint32_t)fields->flags};
	g_array_append_val(process->heap_growths, growth);
}

static void add_sparse_block(struct process *process, const struct wire_sparse_block *block)
{
	struct site *site = NULL;
	uint64_t size = block->size;
	population_look_up(process->population, block->id, &site, &size);
	struct sparse *last = process->sparse->len ? &g_array_index(process->sparse, struct sparse,
	                                                            process->sparse->len - 1)
	                                           : NULL;
	if (!last || last->site != site || last->size != block->size) {
		g_array_append_vals(process->sparse, &(struct sparse){site, block->size, 0, 0}, 1);
		last = &g_array_index(process->sparse, struct sparse, process->sparse->len - 1);
	}
	last->block_bytes += block->block_size;
	last->survivor_bytes += size * block->survivors;
}

static void take_sparse_blocks(struct event_state *state, const struct event *event)
{
	const struct sparse_blocks_event *fields = &event->values.sparse_blocks;
	struct process *process = event_process(state, event);
	const struct wire_sparse_block *blocks = (const void *)fields->words.items;
	if (fields->number != process->sparse_collection)
		g_array_set_size(process->sparse, 0);
	process->sparse_collection = fields->number;
	for (size_t i = 0; i < fields->words.count * sizeof(uint64_t) / sizeof *blocks; i++)
		add_sparse_block(process, &blocks[i]);
}

static void take_large_block(struct event_state *state, const struct event *event)
{
	struct site *site =
	        process_site(event_process(state, event), event->values.large_block.site_id);
	if (!site)
		return;
	struct site_rarities *rarities = site_rarities(site);
	rarities->warnings++;
	rarities->warned_size = MAX(rarities->warned_size, event->values.large_block.size);
}

static void take_hidden_pointer(struct event_state *state, const struct event *event)
{
	const struct hidden_pointer_event *fields = &event->values.hidden_pointer;
	struct process *process = event_process(state, event);
	const bool is_in_object = fields->place == WIRE_PLACE_ATOMIC;
	const struct hidden_pointers found = {
	        process_site(process, fields->site_id),
	        (unsigned)fields->place,
	        process_frame(process, is_in_object ? 0 : fields->where),
	        is_in_object ? process_site(process, fields->where) : NULL,
	        fields->offset,
	        fields->objects,
	        fields->bytes};
	if (found.site && fields->place < WIRE_PLACES)
		g_array_append_val(process->hidden_pointers, found);
}

const struct event_type collector_events[] = {
        EVENT_TYPE(collection, take_collection),
        EVENT_TYPE(sweep_end, take_sweep_end),
        EVENT_TYPE(live_total, take_live_total),
        EVENT_TYPE(pause, take_pause),
        EVENT_TYPE(cycles, take_cycles),
        EVENT_TYPE(collector, take_collector),
        EVENT_TYPE(heap_growth, take_heap_growth),
        EVENT_TYPE(sparse_blocks, take_sparse_blocks),
        EVENT_TYPE(large_block, take_large_block),
        EVENT_TYPE(hidden_pointer, take_hidden_pointer),
        {0},
};
