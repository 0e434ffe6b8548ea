#include "tag_shares.h"

#include "model/population.h"
#include "model/summaries.h"

/* The objects of one site with one tag. Those without a tag are whatever is left of the site. */
struct part {
	const struct tag *tag;
	struct tally tally;
	struct gauge live;
};

/* The `observed` of a site with tagged objects is a table of its parts, by their tags' owners. */
struct tag_shares {
	GPtrArray *tables; /* owned here, because a refused trace frees its sites first */
};

static struct part *part_of(const struct site *site, const struct owner *owner)
{
	return site->observed ? g_hash_table_lookup(site->observed, owner) : NULL;
}

static struct part *add_part(struct tag_shares *shares, struct site *site, struct tag *tag)
{
	struct part *part = g_new0(struct part, 1);
	part->tag = tag;
	if (!site->observed)
		g_ptr_array_add(shares->tables,
		                site->observed = g_hash_table_new_full(NULL, NULL, NULL, g_free));
	g_hash_table_insert(site->observed, &tag->objects, part);
	return part;
}

static void born(void *shares, const struct births *births, double weight)
{
	if (!births->tag || strcmp(births->tag->name, NO_TAG) == 0)
		return;
	struct part *part = part_of(births->site, &births->tag->objects);
	if (!part)
		part = add_part(shares, births->site, births->tag);
	const double count = (double)births->count * weight, bytes = count * (double)births->size;
	part->tally.born += count;
	part->tally.bytes += bytes;
	gauge_change(&part->live, births->site->process, bytes);
}

static void met(G_GNUC_UNUSED void *shares, const struct fate *fate)
{
	struct part *part = part_of(fate->site, fate->owner);
	const struct process *process = fate->site->process;
	if (!part)
		return;
	switch (fate->outcome) {
	case FATE_DIED:
		gauge_died(&part->live, process, fate->bytes);
		break;
	case FATE_FREED:
		gauge_change(&part->live, process, -fate->bytes);
		break;
	case FATE_RESIZED:
		gauge_change(&part->live, process, fate->bytes);
		part->tally.bytes += MAX(fate->bytes, 0);
		break;
	case FATE_ALIVE:
		part->tally.alive += fate->count;
		part->tally.alive_bytes += fate->bytes;
		break;
	}
}

struct tag_shares *tag_shares_new(struct interests *interests)
{
	struct tag_shares *shares = g_new(struct tag_shares, 1);
	shares->tables = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
	interests->tags = true;
	interests->objects = (struct object_observer){born, met, .data = shares};
	return shares;
}

void tag_shares_free(struct tag_shares *shares)
{
	g_ptr_array_unref(shares->tables);
	g_free(shares);
}

static void take_summaries(struct tag_shares *shares, struct process *process)
{
	FOR_EACH (struct site, site, process->sites)
		site->observed = NULL;
	FOR_EACH_ITEM (const struct site_totals, some, process->summaries->totals) {
		if (!*some->tag || !site_is_counted(some->site))
			continue;
		struct tag *tag = process_tag(process, some->tag);
		struct part *part = part_of(some->site, &tag->objects);
		const struct tally tally = summaries_tally(process, &some->totals);
		tally_add(&(part ? part : add_part(shares, some->site, tag))->tally, &tally);
	}
}

void tag_shares_close(struct tag_shares *shares, struct model *model)
{
	FOR_EACH (struct process, process, model->processes)
		if (process->summaries)
			take_summaries(shares, process);
}

/*
 * This is exact if a collection measured the peak. A snapshot does not record tags, so its bytes
 * are divided as they were at the fullest collection, or else as they were allocated.
 */
static double peak_of(const struct part *part, const struct site *site)
{
	const struct process *process = site->process;
	const double whole =
	        process->trend.fullest ? gauge_at_fullest(&site->figures->trend.live, process) : 0;
	return site->figures->tally.peak_bytes *
	       (whole >= 1 ? gauge_at_fullest(&part->live, process) / whole
	                   : part->tally.bytes / MAX(site->figures->tally.bytes, 1));
}

static void add_parts(GTree *sums, const struct site *site)
{
	GHashTableIter each;
	g_hash_table_iter_init(&each, site->observed);
	for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
		const struct part *part = value;
		struct tally *sum = g_tree_lookup(sums, part->tag->name);
		if (!sum)
			g_tree_insert(sums, (void *)part->tag->name, sum = g_new0(struct tally, 1));
		tally_add(sum, &part->tally);
		if (!site->process->summaries) /* a summary has the peak itself */
			sum->peak_bytes += peak_of(part, site);
	}
}

/* Rounds a part and takes it from the rest, so that estimates still add up. */
static double take(double part, double *rest)
{
	const double taken = CLAMP(round(part), 0, *rest);
	*rest -= taken;
	return taken;
}

static int by_name(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
	return strcmp(left, right);
}

GArray *tag_shares_of(const struct row *row)
{
	GArray *shares = g_array_new(FALSE, FALSE, sizeof(struct tag_share));
	g_autoptr(GTree) sums = g_tree_new_full(by_name, NULL, NULL, g_free);
	struct tally rest = row->tally;
	FOR_EACH (const struct site, site, row->sites)
		if (site->observed)
			add_parts(sums, site);
	for (GTreeNode *node = g_tree_node_first(sums); node; node = g_tree_node_next(node)) {
		const struct tally *sum = g_tree_node_value(node);
		const struct tag_share share = {
		        g_tree_node_key(node),
		        {.born = take(sum->born, &rest.born),
		         .bytes = take(sum->bytes, &rest.bytes),
		         .alive = take(sum->alive, &rest.alive),
		         .alive_bytes = take(sum->alive_bytes, &rest.alive_bytes),
		         .peak_bytes = take(sum->peak_bytes, &rest.peak_bytes)}};
		g_array_append_val(shares, share);
	}
	if (rest.born + rest.bytes + rest.alive + rest.alive_bytes + rest.peak_bytes > 0)
		g_array_append_vals(shares, &(struct tag_share){"", rest}, 1);
	return shares;
}
