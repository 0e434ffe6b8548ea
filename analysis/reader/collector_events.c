/* The events that say how the collector fared. */
#include "events.h"
#include "format/wire.h"
#include "model/population.h"

/* It follows its collection's event. */
static void take_collector(struct event_state *state, const struct event *event)
{
	enum {
		ALLOCATED = 1,
		FREED,
		SCANNED,
		ATOMIC,
		ROOTS,
		UNMAPPED,
		FREE_BEFORE,
		DIVISOR,
		REQUESTED,
		INITIAL,
		MAXIMUM,
		THREAD,
		FLAGS
	};
	struct process *process = event_process(state, event);
	if (!process->collections->len)
		return;
	g_array_index(process->collections, struct collection, process->collections->len - 1)
	        .collector =
	        (struct collector){!(NUMBER(FLAGS) & WIRE_COLLECTOR_USE_UNKNOWN) && NUMBER(DIVISOR),
	                           NUMBER(ALLOCATED),
	                           NUMBER(FREED),
	                           NUMBER(SCANNED),
	                           NUMBER(ATOMIC),
	                           NUMBER(ROOTS),
	                           NUMBER(UNMAPPED),
	                           NUMBER(FREE_BEFORE),
	                           NUMBER(DIVISOR),
	                           NUMBER(REQUESTED),
	                           NUMBER(INITIAL),
	                           NUMBER(MAXIMUM),
	                           (uint32_t)NUMBER(FLAGS)};
	process->collecting_thread =
	        NUMBER(FLAGS) & (WIRE_COLLECTOR_ASKED | WIRE_COLLECTOR_FORCED) || process->sample
	                ? 0
	                : (uint32_t)NUMBER(THREAD);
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
	enum { COLLECTION = 1, WORDS };
	struct process *process = event_process(state, event);
	const struct wire_sparse_block *blocks = (const void *)event->values[WORDS].words;
	if (NUMBER(COLLECTION) != process->sparse_collection)
		g_array_set_size(process->sparse, 0);
	process->sparse_collection = NUMBER(COLLECTION);
	for (size_t i = 0; i < NUMBER(WORDS) * sizeof(uint64_t) / sizeof *blocks; i++)
		add_sparse_block(process, &blocks[i]);
}

static void take_large_block(struct event_state *state, const struct event *event)
{
	struct site *site = process_site(event_process(state, event), NUMBER(1));
	if (site)
		site->warnings++;
}

static void take_hidden_pointer(struct event_state *state, const struct event *event)
{
	enum { SITE_ID = 1, OBJECTS, BYTES, PLACE, WHERE, OFFSET };
	struct process *process = event_process(state, event);
	const bool is_in_object = NUMBER(PLACE) == WIRE_PLACE_ATOMIC;
	const struct hidden_pointers found = {
	        process_site(process, NUMBER(SITE_ID)),
	        (unsigned)NUMBER(PLACE),
	        process_frame(process, is_in_object ? 0 : NUMBER(WHERE)),
	        is_in_object ? process_site(process, NUMBER(WHERE)) : NULL,
	        NUMBER(OFFSET),
	        NUMBER(OBJECTS),
	        NUMBER(BYTES)};
	if (found.site && NUMBER(PLACE) < WIRE_PLACES)
		g_array_append_val(process->hidden_pointers, found);
}

/* clang-format off */
const struct event_type collector_event_types[] = {
	{"gclife:collector", take_collector,
	 {"n process", "n allocated", "n freed", "n scanned_bytes", "n atomic_bytes", "n root_bytes",
	  "n unmapped_bytes", "n free_before", "n divisor", "n requested_heap", "n initial_heap",
	  "n maximum_heap", "n thread", "n flags"}},
	{"gclife:sparse_blocks", take_sparse_blocks, {"n process", "n number", "w words"}},
	{"gclife:large_block", take_large_block, {"n process", "n site_id"}},
	{"gclife:hidden_pointer", take_hidden_pointer,
	 {"n process", "n site_id", "n objects", "n bytes", "n place", "n where", "n offset"}},
	{0},
};
/* clang-format on */
