/* Finds a few survivors that keep many heap blocks from being used for other object sizes. */
#include "finder.h"
#include "names/names.h"
#include "report/heap_parts.h"

/*
 * Free space that later allocations fill is not wasted. This returns a lower bound on the pinned
 * free space that stayed unused between the last two collections.
 */
static double unused_after(const struct process *process, unsigned number)
{
	for (unsigned i = process->collections->len; i > number; i--) {
		const struct collection *next = process_collection(process, i), *last = next - 1;
		if (next->collector.is_known && !next->census && last->collector.is_known) {
			const struct heap_parts parts = heap_parts_of(last);
			const double made =
			        (double)(next->collector.allocated - last->collector.allocated);
			return (double)parts.bytes[USE_PINNED] - made;
		}
	}
	return 0;
}

static const char *size_classes(struct finder *finder, const struct process *process)
{
	g_autoptr(GHashTable) sizes = g_hash_table_new(NULL, NULL);
	uint32_t least = UINT32_MAX, most = 0;
	FOR_EACH_ITEM (const struct sparse, sparse, process->sparse) {
		const size_t sum = GPOINTER_TO_SIZE(
		        g_hash_table_lookup(sizes, GUINT_TO_POINTER(sparse->size)));
		g_hash_table_insert(sizes, GUINT_TO_POINTER(sparse->size),
		                    GSIZE_TO_POINTER(sum + sparse->block_bytes));
	}
	const size_t enough =
	        process_collection(process, (unsigned)process->sparse_collection)->heap_size / 100;
	unsigned count = 0;
	GHashTableIter each;
	void *size, *bytes;
	for (g_hash_table_iter_init(&each, sizes); g_hash_table_iter_next(&each, &size, &bytes);) {
		if (GPOINTER_TO_SIZE(bytes) < enough)
			continue;
		count++;
		least = MIN(least, GPOINTER_TO_UINT(size));
		most = MAX(most, GPOINTER_TO_UINT(size));
	}
	return count == 1 ? finder_phrase(finder, "the size class of %u bytes", least)
	       : count ? finder_phrase(finder, "%u size classes, from %u to %u bytes", count, least,
	                               most)
	               : "many size classes";
}

static void judge_process(struct finder *finder, const struct process *process)
{
	struct symbols *symbols = finder->report->symbols;
	const unsigned number = (unsigned)process->sparse_collection;
	GHashTable *owners = NULL;
	double blocks = 0, survivors = 0;
	FOR_EACH_ITEM (const struct sparse, sparse, process->sparse) {
		blocks += (double)sparse->block_bytes;
		survivors += (double)sparse->survivor_bytes;
	}
	if (!number || number > process->collections->len)
		return;
	const double heap = (double)process_collection(process, number)->heap_size;
	if (blocks - survivors < heap / 3 || unused_after(process, number) < heap / 4)
		return;
	g_autoptr(GHashTable) sites = g_hash_table_new(NULL, NULL);
	FOR_EACH_ITEM (const struct sparse, sparse, process->sparse) {
		if (!sparse->site)
			continue;
		const char *type = names_type(symbols, sparse->site),
		           *site = names_site(symbols, sparse->site);
		const char *both = model_text(
		        process->model, *sparse->site->type
		                                ? finder_phrase(finder, "%s from %s", type, site)
		                                : site);
		g_hash_table_insert(sites, (void *)both, (void *)sparse->site);
		portions_add(&owners, both, (double)sparse->block_bytes);
	}
	struct portion largest;
	const char *whose = finder_portions(finder, owners, &largest);
	const struct site *site = g_hash_table_lookup(sites, largest.name);
	const struct stake stake = finder_stake_in_heap(process, blocks - survivors);
	const struct collection *collection = process_collection(process, number);
	char *why = site ? finder_moment_command(finder, process, collection->time,
	                                         collection->live_bytes, names_type(symbols, site))
	                 : NULL;
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "%s of survivors pin %s of blocks, in a heap of %s. That wastes %s%s. "
	                   "libgc cannot use a block for another size until all the objects in it "
	                   "are dead. The survivors are in %s%s%s. %s",
	                   text_bytes(survivors).text, text_bytes(blocks).text,
	                   text_bytes(heap).text, finder_stake_text(finder, stake),
	                   heap < finder_largest_heap(process) ? " at its largest" : "",
	                   size_classes(finder, process), *whose ? ", and are " : "", whose,
	                   finder_cure(site, CURE_FRAGMENTATION)),
	           (struct finding){FINDING_FRAGMENTATION, site ? names_type(symbols, site) : NULL,
	                            .stake = stake,
	                            .command = why ? why : finder_page_command(finder),
	                            .site = site ? names_site(symbols, site) : NULL,
	                            .evidence = {{"survivor_bytes", survivors},
	                                         {"block_bytes", blocks},
	                                         {"heap_bytes", heap}}});
}

void find_fragmentation(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		judge_process(finder, process);
}
