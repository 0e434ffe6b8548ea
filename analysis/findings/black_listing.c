/* Finds a heap of which libgc has given up much, because numbers look like addresses in it. */
#include "addresses.h"
#include "model/overheads.h"
#include "names/names.h"
#include "report/heap_parts.h"

enum { LEAST_LOST = 2 * MB };
static const double least_share = 0.1;

/* What holds the most false pointers. */
struct culprit {
	const char *name;
	const struct site *site; /* for objects */
	const char *variable;    /* its name in the source, for a variable */
	bool is_static;
};

static struct culprit culprit_of(struct finder *finder, struct sources *sources,
                                 const struct process *process, const struct false_pointer *pointer)
{
	const struct module *module = pointer->address.module;
	const struct variable *variable = sources_variable(sources, pointer->address);
	if (pointer->site)
		return (struct culprit){names_type(finder->report->symbols, pointer->site),
		                        .site = pointer->site};
	if (variable)
		return (struct culprit){addresses_variable(sources, process, module, variable),
		                        .variable = sources_variable_name(sources, variable)};
	return (struct culprit){module ? addresses_static_data(process, module)
	                               : model_text(process->model, "stacks and registered roots"),
	                        .is_static = module};
}

/* Returns a sentence on where the numbers are, which is empty if the trace does not say. */
static const char *find_culprit(struct finder *finder, const struct process *process,
                                struct culprit *most)
{
	const struct overheads *overheads = process->overheads;
	if (!overheads || !overheads->false_pointers->len)
		return "";
	struct sources *sources = sources_new(finder->report->symbols);
	GHashTable *holders = NULL;
	struct portion largest;
	FOR_EACH_ITEM (const struct false_pointer, pointer, overheads->false_pointers)
		portions_add(&holders, culprit_of(finder, sources, process, pointer).name, 1);
	const char *portions = finder_portions(finder, holders, &largest);
	FOR_EACH_ITEM (const struct false_pointer, pointer, overheads->false_pointers) {
		const struct culprit culprit = culprit_of(finder, sources, process, pointer);
		*most = culprit.name == largest.name ? culprit : *most;
	}
	most->variable = most->variable ? finder_phrase(finder, "%s", most->variable) : NULL;
	sources_free(sources);
	return finder_phrase(
	        finder, " Those numbers lie in %s.%s", portions,
	        most->site && *most->site->type
	                ? finder_phrase(finder, " %s is made at %s.", most->name,
	                                names_site(finder->report->symbols, most->site))
	                : "");
}

static const char *cure_of(struct finder *finder, const struct process *process,
                           const struct culprit *culprit)
{
	if (culprit->variable)
		return finder_cure_for(finder,
		                       finder_process_cure(process, CURE_NUMBERS_IN_VARIABLE),
		                       culprit->variable);
	if (culprit->site)
		return finder_cure(culprit->site, CURE_SCANNED_DATA);
	return finder_process_cure(process,
	                           culprit->is_static ? CURE_NUMBERS_IN_MODULE : CURE_SCANNED_DATA);
}

static void judge_process(struct finder *finder, const struct process *process)
{
	double lost = 0;
	FOR_EACH_ITEM (const struct collection, collection, process->collections)
		if (collection->collector.is_known && !collection->census)
			lost = MAX(lost, (double)heap_parts_of(collection).bytes[USE_BLACK_LISTED]);
	const struct stake stake = finder_stake_in_heap(process, lost);
	if (lost < LEAST_LOST || stake.share < least_share)
		return;
	struct culprit culprit = {0};
	const char *where = find_culprit(finder, process, &culprit);
	finder_add(finder, process,
	           finder_phrase(
	                   finder,
	                   "libgc has black-listed and given up %s, which is %s. It does not "
	                   "use a block that a number in scanned memory seems to point into.%s %s",
	                   text_bytes(lost).text, finder_stake_text(finder, stake), where,
	                   cure_of(finder, process, &culprit)),
	           (struct finding){
	                   FINDING_BLACK_LISTING, culprit.name, .stake = stake,
	                   .command = finder_page_command(finder),
	                   .site = culprit.site ? names_site(finder->report->symbols, culprit.site)
	                                        : NULL,
	                   .evidence = {{"lost_bytes", lost},
	                                {"heap_bytes", finder_largest_heap(process)}}});
}

void find_black_listing(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		judge_process(finder, process);
}
