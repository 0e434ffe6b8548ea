/* Finds sites that allocate very large blocks, or many objects that die at once. */
#include "finder.h"

enum {
	/* libgc warns at every fifth block that it has to put over a false pointer. */
	LEAST_LARGE_BLOCKS = 5,
	/* libgc's limit for "very large" varies with the number of false pointers, up to this. */
	ALWAYS_VERY_LARGE = 8 * MB,
	LEAST_CHURN = 32 * MB,
	LEAST_TURNOVER = 200,
	LEAST_CHURN_COLLECTIONS = 10,
};

static bool was_warned_of(const struct process *process)
{
	FOR_EACH (const struct site, site, process->sites)
		if (site->figures->rarities->warnings)
			return true;
	return false;
}

/* The very large blocks of a part. */
struct large_blocks {
	double blocks, bytes, largest, warnings;
	bool has_smaller; /* the counts include objects below LARGE_BLOCK */
};

/*
 * If libgc has black-listed much, it warns of blocks that are well below LARGE_BLOCK. The trend has
 * not counted those, so all the objects of such a site stand for them.
 */
static struct large_blocks large_blocks_of(const struct part *part)
{
	struct large_blocks sum = {0};
	for (struct site **at = part->sites; at < part->end; at++) {
		const struct site *site = *at;
		const bool are_smaller =
		        site->figures->rarities->warnings > site->figures->rarities->large_blocks;
		sum.blocks += are_smaller ? MAX(site->figures->tally.born,
		                                site->figures->rarities->warnings)
		                          : site->figures->rarities->large_blocks;
		sum.bytes += are_smaller ? MAX(site->figures->tally.bytes,
		                               (double)site->figures->rarities->warned_size)
		                         : site->figures->rarities->large_bytes;
		sum.largest = MAX(sum.largest, (double)MAX(site->figures->rarities->largest,
		                                           site->figures->rarities->warned_size));
		sum.has_smaller |= are_smaller;
		sum.warnings += site->figures->rarities->warnings;
	}
	return sum;
}

static const char *amount_of(struct finder *finder, const struct large_blocks *sum)
{
	if (round(sum->blocks) == 1)
		return finder_phrase(finder, "a block of %s", text_bytes(sum->largest).text);
	return finder_phrase(finder,
	                     sum->has_smaller ? "%s blocks, %s in all, among them blocks of %s"
	                                      : "%s very large blocks, %s in all and up to %s each",
	                     finder_amount(finder, text_count(sum->blocks)),
	                     finder_bytes(finder, sum->bytes), text_bytes(sum->largest).text);
}

static const char *warning_of(struct finder *finder, double warnings)
{
	static const char warning[] = "\"Repeated allocation of very large block\"";
	return warnings ? finder_phrase(finder, "It caused %s from libgc of %s.",
	                                finder_counted(finder, warnings, "warning"), warning)
	                : finder_phrase(finder, "This can make libgc warn of %s.", warning);
}

/*
 * If libgc warned in this process, only the sites that it warned of are reported. Otherwise a site
 * must allocate such blocks repeatedly, and not just double one buffer a few times.
 */
static void find_large_blocks(struct finder *finder, const struct part *part,
                              G_GNUC_UNUSED void *data)
{
	const struct large_blocks sum = large_blocks_of(part);
	if (!sum.warnings &&
	    (sum.blocks < LEAST_LARGE_BLOCKS ||
	     (sum.bytes < LEAST_LARGE_BLOCKS * sum.largest && sum.largest < ALWAYS_VERY_LARGE) ||
	     was_warned_of(part->process)))
		return;
	const struct stake in_bytes = finder_stake_in_bytes(part->process, sum.bytes),
	                   in_heap = finder_stake_in_heap(
	                           part->process, MIN(sum.warnings * sum.largest, sum.bytes)),
	                   stake = in_heap.share > in_bytes.share ? in_heap : in_bytes;
	finder_add(
	        finder, part->process,
	        finder_phrase(finder,
	                      "%s allocated %s. That concerns %s. %s Any number that looks like an "
	                      "address inside such a block keeps the whole block alive. %s",
	                      finder_site_and_type(finder, part->row), amount_of(finder, &sum),
	                      finder_stake_text(finder, stake), warning_of(finder, sum.warnings),
	                      finder_cure(*part->sites, CURE_LARGE_BLOCKS)),
	        (struct finding){FINDING_LARGE_BLOCKS, part->row->name, .stake = stake,
	                         .cost = MAX(finder_share_for_allocating(part->process, sum.bytes),
	                                     MAX(in_heap.share, DBL_MIN)),
	                         .command = finder_callers_command(finder, part),
	                         .evidence = {{"blocks", sum.blocks},
	                                      {"bytes", sum.bytes},
	                                      {"largest_bytes", sum.largest},
	                                      {"warnings", sum.warnings}}});
}

/* A site with many objects alive at once is building a structure, which is not churn. */
static void find_churn(struct finder *finder, const struct part *part, G_GNUC_UNUSED void *data)
{
	double born = 0, total = 0, freed = 0, untimed = 0, most_left = 0;
	struct lifetimes lifetimes = {0};
	for (struct site **site = part->sites; site < part->end; site++) {
		born += (*site)->figures->tally.born;
		total += (*site)->figures->tally.bytes;
		freed += (*site)->figures->tally.freed;
		untimed += (*site)->figures->tally.untimed_gone +
		           (*site)->figures->tally.untimed_alive;
		most_left = MAX(most_left,
		                gauge_most_left(&(*site)->figures->trend.live, part->process));
	}
	for (struct site **site = part->sites; total >= LEAST_CHURN && site < part->end; site++)
		lifetimes_add(&lifetimes, &(*site)->figures->lifetimes);
	/* The objects that only a summary counts are taken to be like the others. */
	const double young = lifetimes.survived[0] * born / MAX(born - untimed, 1) - freed;
	const double all = part->process->trend.allocated;
	if (total < LEAST_CHURN || total < all / 5 || young < 0.9 * born ||
	    total < LEAST_TURNOVER * most_left ||
	    finder_collecting(part->process, BY_ALLOCATION).count < LEAST_CHURN_COLLECTIONS)
		return;
	finder_add(finder, part->process,
	           finder_phrase(finder,
	                         "%s churns: it allocated %s objects (%s, %s of all bytes), and %s "
	                         "of them were dead by their first %scollection. %s",
	                         finder_site_and_type(finder, part->row),
	                         finder_amount(finder, text_count(born)),
	                         finder_bytes(finder, total), text_share(total, all).text,
	                         text_share(young, born).text,
	                         process_has_partial_collections(part->process) ? "full " : "",
	                         finder_cure(*part->sites, CURE_CHURN)),
	           (struct finding){
	                   FINDING_CHURN, part->row->name,
	                   .stake = finder_stake_in_bytes(part->process, total),
	                   .cost = finder_share_for_allocating(part->process, total),
	                   .command = finder_callers_command(finder, part),
	                   .evidence = {{"born", born}, {"bytes", total}, {"died_young", young}}});
}

void find_costly_sites(struct finder *finder)
{
	finder_for_each_part(finder, BY_SITE, find_large_blocks, NULL);
	if (!finder->report->model->interests.is_in_focus) /* churn is a share of all bytes */
		finder_for_each_part(finder, BY_SITE, find_churn, NULL);
}
