#include "parts.h"

#include "languages/languages.h"
#include "objects/ledger.h"
#include "outlet.h"
#include "trace/output.h"

void parts_put_objects(struct spool *spool, const struct blocks *blocks, bool with_sites)
{
	uint64_t next_id = 0, node = 0;
	spool_begin(spool, with_sites ? HEAP_IDENTIFIED : HEAP_OBJECTS);
	FOR_EACH_ENTRY (entry) {
		struct place place;
		if (!blocks_find(blocks, (uintptr_t)ledger_address(*entry), &place))
			continue;
		const uint64_t id = ledger_id(entry);
		if (with_sites && id < output_first_id()) /* the object is a parent process's */
			continue;
		if (spool_advance(spool))
			next_id = node = 0;
		spool_put(spool, wire_step(node, place.node) * 2 + (id != next_id));
		if (id != next_id)
			spool_put(spool, id - next_id);
		if (with_sites) {
			spool_put(spool, detail_site(*ledger_detail(entry)));
			spool_put(spool, detail_size(*ledger_detail(entry)));
		}
		next_id = id + 1;
		node = place.node;
	}
}

/* What put_label() works on, since a language passes it nothing but the label. */
static struct labelled {
	struct spool *spool;
	const struct blocks *blocks;
} labelled;

static void put_label(uintptr_t object, size_t offset, const char *name)
{
	struct place place;
	if (!blocks_find(labelled.blocks, object, &place))
		return;
	spool_advance(labelled.spool);
	spool_put(labelled.spool, place.node);
	spool_put(labelled.spool, offset == LABEL_VARIABLE ? 0 : 1 + offset / HEAP_WORD);
	spool_put_text(labelled.spool, name);
}

void parts_put_labels(struct spool *spool, const struct blocks *blocks)
{
	if (!languages_have_labels())
		return;
	labelled = (struct labelled){spool, blocks};
	spool_begin(spool, HEAP_LABELS);
	FOR_EACH_ENTRY (entry)
		if (!(*entry & LEDGER_MOVING) &&
		    blocks_find(blocks, (uintptr_t)ledger_address(*entry), &(struct place){0}))
			languages_label(ledger_address(*entry), put_label);
}

static void write_modules(const struct ranges *ranges)
{
	const struct range *all = ranges->all.start;
	for (size_t i = 0; i < ranges->count; i++)
		if (all[i].kind == HEAP_ROOT_STATIC)
			outlet_module((const void *)all[i].span.start);
		else if (all[i].pusher && (!i || all[i].pusher != all[i - 1].pusher))
			outlet_module(all[i].pusher);
	const struct marked *marked = ranges->marked.start;
	for (size_t i = 0; i < ranges->marked_count; i++)
		if (!i || marked[i].marker != marked[i - 1].marker)
			outlet_module(marked[i].marker);
}

void parts_put_names_of_roots(struct spool *spool, const struct ranges *ranges)
{
	const struct stopped_thread *threads = ranges->threads.start;
	write_modules(ranges);
	spool_begin(spool, HEAP_THREADS);
	for (size_t i = 0; i < ranges->thread_count; i++) {
		spool_advance(spool);
		spool_put(spool, threads[i].id);
		spool_put_text(spool, threads[i].name);
	}
}
