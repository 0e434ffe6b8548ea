/* Finds variables and registered ranges that every collection scans, and that hold few pointers. */
#include "addresses.h"
#include "model/found.h"
#include "scanned.h"

enum {
	LEAST_BYTES = 2 * MB,
	LEAST_IN_ALL = 4 * MB,
	/* A root with a pointer in more than one of this many words is data that the program uses.
	 */
	SPARSE_WORDS = 50,
	MOST_PIECES = 1 << 20, /* in one range, which bounds the work on a damaged trace */
};
static const double least_share_of_marking = 0.1, least_share_together = 0.25;

/* A variable, the ranges that one line registers or pushes, or the rest of a module's data. */
struct suspect {
	const char *name;
	enum root_part part;
	const struct module *module;
	const struct variable *variable; /* may be null */
	double bytes, pointers;
	uint64_t start; /* of its first range */
};

struct search {
	struct finder *finder;
	const struct process *process;
	struct sources *sources;
	GArray *suspects;
};

static void add_suspect(struct search *search, struct suspect more)
{
	FOR_EACH_ITEM (struct suspect, suspect, search->suspects)
		if (more.variable ? suspect->variable == more.variable
		                  : suspect->name == more.name) {
			suspect->bytes += more.bytes;
			suspect->pointers += more.pointers;
			return;
		}
	g_array_append_val(search->suspects, more);
}

static void add_static(struct search *search, const struct large_root *root)
{
	const struct module *module = root->start.module;
	const uint64_t end =
	        root->start.address + MIN(root->size, (uint64_t)MOST_PIECES * WIRE_ROOT_PIECE);
	for (uint64_t at = root->start.address, next; at < end; at = next) {
		const struct variable *variable;
		next = sources_piece(search->sources, (struct frame){module, at}, end, &variable);
		add_suspect(
		        search,
		        (struct suspect){
		                variable ? NULL : addresses_static_data(search->process, module),
		                PART_STATIC, module, variable, (double)(next - at),
		                (double)root->pointers * (double)(next - at) / (double)root->size,
		                at});
	}
}

static void add_outside_modules(struct search *search, const struct large_root *root)
{
	const struct process *process = search->process;
	const char *call = addresses_call(search->finder, process, root->origin),
	           *verb = root->part == PART_PUSHED ? "pushed" : "registered",
	           *name = call ? finder_phrase(search->finder,
	                                        "the memory that is %s as a root in %s", verb, call)
	                        : finder_phrase(search->finder, "the memory that is %s as a root",
	                                        verb);
	add_suspect(search, (struct suspect){model_text(process->model, name), root->part,
	                                     .bytes = (double)root->size,
	                                     .pointers = (double)root->pointers,
	                                     .start = root->start.address});
}

/* A table may fill late, or be cleared before the exit, so its fullest moment counts. */
static const struct inventory *fullest_inventory(const struct overheads *overheads)
{
	const struct inventory *fullest = NULL;
	double most = 0;
	FOR_EACH (const struct inventory, inventory, overheads->inventories) {
		double weight = 0;
		FOR_EACH_ITEM (const struct large_root, root, inventory->roots)
			weight += (double)root->size + (double)root->pointers * HEAP_WORD;
		fullest = weight > most ? inventory : fullest;
		most = MAX(most, weight);
	}
	return fullest;
}

static bool is_sparse(const struct suspect *suspect)
{
	return suspect->pointers * HEAP_WORD * SPARSE_WORDS <= suspect->bytes;
}

enum contents { CONTENTS_UNKNOWN, CONTENTS_NUMBERS, CONTENTS_POINTERS };

/* A piece at the edge of a variable may have a neighbour's pointers, so the declaration decides. */
static enum contents contents_of(struct search *search, const struct suspect *suspect)
{
	struct shape *shape = suspect->variable
	                              ? sources_variable_shape(search->sources, suspect->module,
	                                                       suspect->variable)
	                              : NULL;
	if (shape && shape_is_pointer_free(shape))
		return CONTENTS_NUMBERS;
	return suspect->variable && shape ? CONTENTS_POINTERS : CONTENTS_UNKNOWN;
}

static const char *advice_on(struct search *search, const struct suspect *suspect)
{
	struct finder *finder = search->finder;
	const enum contents contents = contents_of(search, suspect);
	if (contents == CONTENTS_POINTERS)
		return finder_phrase(finder,
		                     "It is declared with pointers, but is nearly empty. %s",
		                     finder_process_cure(search->process, CURE_SPARSE_ROOT));
	const char *finding = contents == CONTENTS_NUMBERS ? "It declares no pointer."
	                      : suspect->pointers > 0
	                              ? "Few words in a sample of it pointed to objects."
	                              : "No word in a sample of it pointed to an object.";
	const char *cure = finder_process_cure(search->process,
	                                       suspect->part != PART_STATIC ? CURE_REGISTERED_ROOT
	                                       : suspect->variable ? CURE_NUMBERS_IN_VARIABLE
	                                                           : CURE_NUMBERS_IN_MODULE);
	return finder_phrase(
	        finder, "%s %s", finding,
	        finder_cure_for(finder, cure,
	                        suspect->variable
	                                ? sources_variable_name(search->sources, suspect->variable)
	                                : ""));
}

/* `share` is the suspect's share of all the scanned bytes. */
static void add_finding(struct search *search, const struct suspect *suspect, double share)
{
	struct finder *finder = search->finder;
	const struct process *process = search->process;
	const struct collecting own = finder_collecting(process, BY_ALLOCATION | BY_PROGRAM);
	const double ns = own.ns * share;
	const struct stake in_marking = {OF_MARKING, share},
	                   stake = own.count ? finder_stake_in_run(process, ns) : in_marking;
	const char *name = suspect->variable
	                           ? addresses_variable(search->sources, process, suspect->module,
	                                                suspect->variable)
	                           : suspect->name,
	           *subject = suspect->variable ? finder_phrase(finder, "the variable %s", name)
	                      : suspect->module
	                              ? finder_phrase(finder,
	                                              "%s, from offset 0x%" G_GINT64_MODIFIER "x",
	                                              name, suspect->start)
	                              : finder_phrase(finder,
	                                              "%s, from address 0x%" G_GINT64_MODIFIER "x",
	                                              name, suspect->start),
	           *cost = own.count
	                           ? finder_phrase(finder, ", and cost about %s in %s, or %s",
	                                           text_time((uint64_t)ns).text,
	                                           finder_counted(finder, own.count, "collection"),
	                                           finder_stake_text(finder, stake))
	                           : "";
	finder_add(finder, process,
	           finder_phrase(finder, "Every collection scans %s of %s. That is %s%s. %s",
	                         text_bytes(suspect->bytes).text, subject,
	                         finder_stake_text(finder, in_marking), cost,
	                         advice_on(search, suspect)),
	           (struct finding){FINDING_LARGE_ROOTS, name, .stake = stake,
	                            .cost = scanned_cost(process, share),
	                            .command = finder_page_command(finder),
	                            .evidence = {{"root_bytes", suspect->bytes},
	                                         {"pointers", suspect->pointers},
	                                         {"marking_ns", ns}}});
}

/* A root that came late, or went early, was not scanned in every collection. */
static double share_of(const struct suspect *suspect, const struct inventory *inventory,
                       const struct scanned_sums *sums)
{
	const double of_part =
	        suspect->bytes / MAX((double)inventory->figures.bytes[suspect->part], 1);
	return MIN(sums->roots[suspect->part] * MIN(of_part, 1),
	           suspect->bytes * sums->collections) /
	       MAX(sums->all, 1);
}

static void judge_suspects(struct search *search, const struct inventory *inventory)
{
	const struct scanned_sums sums = scanned_sums(search->process);
	double bytes = 0, share = 0;
	FOR_EACH_ITEM (const struct suspect, suspect, search->suspects) {
		bytes += is_sparse(suspect) ? suspect->bytes : 0;
		share += is_sparse(suspect) ? share_of(suspect, inventory, &sums) : 0;
	}
	if (bytes < LEAST_IN_ALL || share < least_share_together)
		return;
	FOR_EACH_ITEM (const struct suspect, suspect, search->suspects)
		if (is_sparse(suspect) && suspect->bytes >= LEAST_BYTES &&
		    share_of(suspect, inventory, &sums) >= least_share_of_marking)
			add_finding(search, suspect, share_of(suspect, inventory, &sums));
}

static void judge_process(struct finder *finder, const struct process *process)
{
	const struct inventory *inventory = fullest_inventory(process->overheads);
	if (!inventory)
		return;
	g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(struct suspect));
	struct search search = {finder, process, sources_new(finder->report->symbols), suspects};
	FOR_EACH_ITEM (const struct large_root, root, inventory->roots)
		if (root->part == PART_STATIC && root->start.module)
			add_static(&search, root);
		else
			add_outside_modules(&search, root);
	judge_suspects(&search, inventory);
	sources_free(search.sources);
}

void find_large_roots(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		if (process->overheads)
			judge_process(finder, process);
}
