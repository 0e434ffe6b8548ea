/*
 * Finds objects that libgc never reclaims, because they have an ordered finalizer and lie on a
 * cycle.
 */
#include "finder.h"
#include "heap/sources.h"
#include "names/names.h"

/* A finalizer that never runs is a fault at any size, but small cycles are not ranked as a leak. */
static const double least_share_of_leak = 0.005;

/* The cycles of one type in one process. */
struct sum {
	const struct finalizer_cycle *commonest;
	double count, objects, bytes;
};

static const char *closing_word(struct finder *finder, const struct process *process,
                                const struct finalizer_cycle *cycle)
{
	if (!cycle->holder)
		return "an object that was not recorded";
	struct sources *sources = sources_new(finder->report->symbols);
	const struct typed typed = sources_site_type(sources, process, cycle->holder);
	g_autofree char *field = view_word(typed_view(typed), cycle->offset, NULL).name;
	const char *holder = names_type(finder->report->symbols, cycle->holder);
	sources_free(sources);
	return field ? finder_phrase(finder, "%s%s%s", holder, *field == '[' ? "" : ".", field)
	             : finder_phrase(finder, "the word at offset %" G_GUINT64_FORMAT " of %s",
	                             cycle->offset, holder);
}

static void add_cycles(struct finder *finder, const struct process *process, const char *type,
                       const struct sum *sum)
{
	const struct finalizer_cycle *cycle = sum->commonest;
	struct symbols *symbols = finder->report->symbols;
	const bool is_one_object = cycle->objects == cycle->count && !process->sample;
	const char *place = names_site(symbols, cycle->finalized);
	const struct stake stake = finder_stake_in_heap(process, sum->bytes);
	finder_add(
	        finder, process,
	        finder_phrase(
	                finder,
	                "%s%s is never finalized or reclaimed, which costs %s. It has an ordered "
	                "finalizer and leads back to itself, through %s. "
	                "%s such cycle%s %s object%s (%s). %s",
	                type,
	                *cycle->finalized->type ? finder_phrase(finder, ", made at %s,", place)
	                                        : "",
	                finder_stake_text(finder, stake), closing_word(finder, process, cycle),
	                finder_amount(finder, text_count(sum->count)),
	                round(sum->count) == 1 ? " keeps" : "s keep",
	                finder_amount(finder, text_count(sum->objects)), text_plural(sum->objects),
	                finder_bytes(finder, sum->bytes),
	                finder_cure(cycle->finalized,
	                            is_one_object ? CURE_SELF_POINTER : CURE_FINALIZER_CYCLE)),
	        (struct finding){
	                FINDING_FINALIZER_CYCLE, type, .stake = stake, .is_always_shown = true,
	                .urgency = stake.share >= least_share_of_leak ? URGENCY_OF_LEAK
	                                                              : URGENCY_OF_COST,
	                .command = process->has_snapshot && !finder->folders[1]
	                                   ? finder_why_command(finder, process, NULL, type)
	                                   : finder_page_command(finder),
	                .evidence = {{"cycles", sum->count},
	                             {"objects", sum->objects},
	                             {"bytes", sum->bytes}}});
}

/* The cycles come in the order of a hash table, which must not decide a tie. */
static bool is_commoner(const struct finalizer_cycle *a, const struct finalizer_cycle *b)
{
	if (a->count != b->count)
		return a->count > b->count;
	if (a->finalized != b->finalized)
		return a->finalized->id < b->finalized->id;
	if (a->holder != b->holder)
		return a->holder && (!b->holder || a->holder->id < b->holder->id);
	return a->offset < b->offset;
}

static void judge_process(struct finder *finder, const struct process *process)
{
	g_autoptr(GHashTable) sums = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	GHashTableIter each;
	void *key, *value;
	for (g_hash_table_iter_init(&each, process->finalizer_cycles);
	     g_hash_table_iter_next(&each, &key, NULL);) {
		const struct finalizer_cycle *cycle = key;
		const char *type = names_type(finder->report->symbols, cycle->finalized);
		struct sum *sum = g_hash_table_lookup(sums, type);
		if (!sum)
			g_hash_table_insert(sums, (void *)type, sum = g_new0(struct sum, 1));
		*sum = (struct sum){sum->commonest && is_commoner(sum->commonest, cycle)
		                            ? sum->commonest
		                            : cycle,
		                    sum->count + cycle->count, sum->objects + cycle->objects,
		                    sum->bytes + cycle->bytes};
	}
	for (g_hash_table_iter_init(&each, sums); g_hash_table_iter_next(&each, &key, &value);)
		if (((struct sum *)value)->count > 0)
			add_cycles(finder, process, key, value);
}

void find_finalizer_cycles(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		if (process->finalizer_cycles)
			judge_process(finder, process);
}
