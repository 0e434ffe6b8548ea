#include "checkpoint.h"

#include "cohorts.h"
#include "pace.h"
#include "population.h"

/*
 * The build stops here when one of the replay's structures gains a member. Decide whether the
 * checkpoint needs that member, and then correct the size.
 */
#define HAS_SIZE(name, size)                                                                       \
	_Static_assert(sizeof(struct name) == (size), "check how struct " #name " is transferred")

/* These are copied whole, so a new number needs no code. A new pointer does. */
HAS_SIZE(site_figures, 224);
HAS_SIZE(site_rarities, 48);
HAS_SIZE(pace, 272);
HAS_SIZE(sample_changes, 4);
HAS_SIZE(sample_change, 12);
HAS_SIZE(owner, 160);
HAS_SIZE(trend, 592);
HAS_SIZE(peak, 32);
HAS_SIZE(collection, 232);
HAS_SIZE(timeline, 8216);
HAS_SIZE(cohorts, 64);
HAS_SIZE(cohort, 32);
HAS_SIZE(batch, 24);
/*
 * A site's last members are copied. Of a process, a thread, a tag and the model, only the members
 * that the replay changes are copied; tests/cache.bats fails when one of those gains a member.
 */
HAS_SIZE(site, 88);

/* Transfers the members of a structure from one member to its end. They must all be numbers. */
#define TRANSFER_FROM(tape, pointer, member)                                                       \
	tape_bytes(tape, (char *)(pointer) + offsetof(__typeof__(*(pointer)), member),             \
	           sizeof *(pointer)-offsetof(__typeof__(*(pointer)), member))

struct transfer {
	struct tape *tape;
	struct process *process;
	GPtrArray *owners;   /* null, then those of the threads, then those of the tags */
	GHashTable *indexes; /* in `owners` */
};

static struct owner *transfer_pointer_to(const struct transfer *transfer, const struct owner *owner)
{
	const uint64_t index = tape_number(
	        transfer->tape, GPOINTER_TO_UINT(g_hash_table_lookup(transfer->indexes, owner)));
	transfer->tape->is_spoiled |= index >= transfer->owners->len;
	return index < transfer->owners->len ? transfer->owners->pdata[index] : NULL;
}

/* The bytes of `lifetimes` have been transferred, and `before` is what they were until then. */
static void transfer_lifetimes(struct tape *tape, struct sparse_lifetimes *lifetimes,
                               const struct sparse_lifetimes *before)
{
	struct lifetimes *all = tape_block(tape, before->has_all ? before->all : NULL, sizeof *all);
	lifetimes->has_all = all != NULL;
	if (all)
		lifetimes->all = all;
}

static void transfer_owner(struct transfer *transfer, struct owner *owner)
{
	const struct sparse_lifetimes before = owner->lifetimes;
	tape_bytes(transfer->tape, owner, sizeof *owner);
	transfer_lifetimes(transfer->tape, &owner->lifetimes, &before);
	g_hash_table_insert(transfer->indexes, owner, GUINT_TO_POINTER(transfer->owners->len));
	g_ptr_array_add(transfer->owners, owner);
}

/* Both readings add the same tags in the same order, so their tables have the same order too. */
static void transfer_owners(struct transfer *transfer)
{
	g_ptr_array_add(transfer->owners, NULL);
	FOR_EACH (struct thread, thread, transfer->process->threads)
		transfer_owner(transfer, &thread->objects);
	GHashTableIter each;
	g_hash_table_iter_init(&each, transfer->process->tags);
	for (void *tag; g_hash_table_iter_next(&each, NULL, &tag);)
		transfer_owner(transfer, &((struct tag *)tag)->objects);
}

static void transfer_figures(const struct transfer *transfer, struct site *site)
{
	struct tape *tape = transfer->tape;
	struct site_figures *figures = site_figures(site);
	const struct site_figures before = *figures;
	struct sample_changes *samples = before.trend.samples;
	tape_bytes(tape, figures, sizeof *figures);
	transfer_lifetimes(tape, &figures->lifetimes, &before.lifetimes);
	figures->trend.samples =
	        tape_block(tape, samples,
	                   samples ? sizeof *samples + samples->count * sizeof *samples->all : 0);
	figures->trend.pace = tape_block(tape, before.trend.pace, sizeof(struct pace));
	figures->owner = transfer_pointer_to(transfer, before.owner);
	const bool has_rarities = tape_number(tape, before.rarities != no_figures.rarities);
	figures->rarities = has_rarities ? before.rarities : no_figures.rarities;
	if (has_rarities)
		tape_bytes(tape, site_rarities(site), sizeof(struct site_rarities));
}

static void transfer_site(const struct transfer *transfer, struct site *site)
{
	TRANSFER_FROM(transfer->tape, site, focus);
	if (tape_number(transfer->tape, site_has_figures(site)))
		transfer_figures(transfer, site);
	else /* A site that has figures after the skipped replay had them after the whole one. */
		transfer->tape->is_spoiled |= site_has_figures(site);
}

static void transfer_trend(struct tape *tape, struct process *process)
{
	GPtrArray *changed = process->trend.changed ? process->trend.changed : g_ptr_array_new();
	tape_bytes(tape, &process->trend, sizeof process->trend);
	process->trend.changed = changed;
	g_ptr_array_set_size(changed, (int)tape_number(tape, changed->len));
	for (unsigned i = 0; i < changed->len; i++)
		changed->pdata[i] = tape_site(tape, process, changed->pdata[i]);
}

static void transfer_resized(struct tape *tape, GHashTable *resized)
{
	const uint64_t count = tape_number(tape, g_hash_table_size(resized));
	if (tape->is_playing)
		g_hash_table_remove_all(resized);
	GHashTableIter each;
	g_hash_table_iter_init(&each, resized);
	for (uint64_t i = 0; i < count && !tape->is_spoiled; i++) {
		void *id = NULL, *size = NULL;
		if (!tape->is_playing)
			g_hash_table_iter_next(&each, &id, &size);
		tape_bytes(tape, (void *)&id, sizeof id);
		tape_bytes(tape, (void *)&size, sizeof size);
		if (tape->is_playing)
			g_hash_table_insert(resized, id, size);
	}
}

/* These are the objects that are not gone, in a process that has no final end in the trace. */
static void transfer_cohorts(const struct transfer *transfer, struct cohorts *cohorts)
{
	struct tape *tape = transfer->tape;
	const struct cohorts before = *cohorts;
	tape_bytes(tape, cohorts, sizeof *cohorts);
	cohorts->batches = before.batches;
	cohorts->resized = before.resized;
	cohorts->all = tape_block(tape, before.all, before.count * sizeof *before.all);
	cohorts->room = cohorts->count;
	for (size_t i = 0; i < cohorts->count && !tape->is_spoiled; i++)
		cohorts->all[i].site = tape_site(tape, transfer->process,
		                                 tape->is_playing ? NULL : cohorts->all[i].site);
	g_array_set_size(cohorts->batches, (unsigned)tape_number(tape, cohorts->batches->len));
	FOR_EACH_ITEM (struct batch, batch, cohorts->batches) {
		tape_bytes(tape, batch, sizeof *batch);
		batch->owner = transfer_pointer_to(transfer, batch->owner);
	}
	transfer_resized(tape, cohorts->resized);
}

static void transfer_process(struct tape *tape, struct process *process)
{
	if (!tape_expect(tape, process->sites->len) || !tape_expect(tape, process->threads->len) ||
	    !tape_expect(tape, g_hash_table_size(process->tags)) ||
	    !tape_expect(tape, process->collections->len))
		return;
	g_autoptr(GPtrArray) owners = g_ptr_array_new();
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);
	struct transfer transfer = {tape, process, owners, indexes};
	transfer_owners(&transfer);
	for (unsigned i = 0; i < process->sites->len && !tape->is_spoiled; i++)
		transfer_site(&transfer, process->sites->pdata[i]);
	transfer_trend(tape, process);
	tape_bytes(tape, &process->peak, sizeof process->peak);
	tape_bytes(tape, process->collections->data,
	           process->collections->len * sizeof(struct collection));
	tape_bytes(tape, &process->collecting_thread, sizeof process->collecting_thread);
	TRANSFER_FROM(tape, process, born);
	transfer_cohorts(&transfer, population_transfer(process->population, tape));
}

void checkpoint_transfer(struct model *model, struct tape *tape)
{
	if (!tape_expect(tape, model->processes->len))
		return;
	FOR_EACH (struct process, process, model->processes)
		transfer_process(tape, process);
	tape_bytes(tape, &model->uncollected, sizeof model->uncollected);
	tape_bytes(tape, &model->tracking_bytes, sizeof model->tracking_bytes);
}
