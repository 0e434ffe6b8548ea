/* Finds threads and fibers that pile up, or whose stacks take much of the memory or the marking. */
#include "model/found.h"
#include "model/resident.h"
#include "scanned.h"
#include "stack_places.h"

enum {
	LEAST_STACKS = 8,
	LEAST_PILE_OF_FIBERS = 100,
	LEAST_PILE_OF_THREADS = 32,
	LEAST_LASTING = 4 * MB, /* of stacks that remain at the end */
	LEAST_PASSING = 16 * MB,
	LEAST_SCANNED = 4 * MB,
	LEAST_IDLE_NS = 1000 * 1000 * 1000,
	PLACES_NAMED = 3,
};

/* The stacks of one sort, in the inventory where they had the most bytes. */
struct stacks {
	const struct process *process;
	enum root_part part;
	const struct inventory *inventory;
	double count, bytes, page_bytes;
	bool remain; /* half of them or more were still there at the end */
	enum { COURSE_UNKNOWN, COURSE_LEVEL, COURSE_RISING } course;
};

struct alike {
	struct stack_places places;
	double count, bytes;
};

static bool is_followed_by_idling(const struct process *process, uint64_t time)
{
	return process->last_time - time > MAX(3 * (time - process->first_time), LEAST_IDLE_NS);
}

/*
 * A pool has nearly all its members by the middle of the work, or early in the run if the program
 * then idles. A pile gains them all through both, and its number does not swing.
 */
static void judge_course(struct stacks *stacks)
{
	const struct process *process = stacks->process;
	const struct stack_high *nearly_all = NULL;
	const double work = process->trend.work;
	unsigned steps = 0;
	FOR_EACH_ITEM (const struct stack_high, high, process->overheads->highs[stacks->part]) {
		if ((double)high->count >= 0.9 * stacks->count)
			nearly_all = nearly_all ? nearly_all : high;
		else if ((double)high->count >= stacks->count / 10 && high->work >= work / 10)
			steps++;
	}
	if (nearly_all && nearly_all->work < work / 2)
		stacks->course = COURSE_LEVEL;
	else if (nearly_all && steps >= 2 &&
	         (double)process->overheads->halved_from[stacks->part] < stacks->count / 2 &&
	         nearly_all->work >= 0.75 * work &&
	         !is_followed_by_idling(process, nearly_all->time))
		stacks->course = COURSE_RISING;
}

static struct stacks stacks_of(const struct process *process, enum root_part part)
{
	struct stacks stacks = {process, .part = part};
	FOR_EACH (const struct inventory, inventory, process->overheads->inventories)
		if (inventory->figures.counts[part] >= LEAST_STACKS &&
		    (double)inventory->figures.bytes[part] >= stacks.bytes)
			stacks = (struct stacks){process, part, inventory,
			                         (double)inventory->figures.counts[part],
			                         .bytes = (double)inventory->figures.bytes[part]};
	if (!stacks.inventory)
		return stacks;
	FOR_EACH_ITEM (const struct stack_group, group, stacks.inventory->groups)
		stacks.page_bytes += group->part == part ? (double)group->page_bytes : 0;
	stacks.page_bytes = MAX(stacks.page_bytes, stacks.bytes);
	stacks.remain = (double)process->overheads->latest.counts[part] >= stacks.count / 2;
	judge_course(&stacks);
	return stacks;
}

static bool pile_up(const struct stacks *stacks)
{
	return stacks->remain && stacks->course == COURSE_RISING &&
	       stacks->count >=
	               (stacks->part == PART_FIBERS ? LEAST_PILE_OF_FIBERS : LEAST_PILE_OF_THREADS);
}

static bool are_costly(const struct stacks *stacks)
{
	const struct scanned_sums sums = scanned_sums(stacks->process);
	const double scanned = sums.roots[stacks->part],
	             least = stacks->remain && stacks->course != COURSE_LEVEL ? LEAST_LASTING
	                                                                      : LEAST_PASSING;
	return (stacks->page_bytes >= least &&
	        stacks->page_bytes >= finder_largest_heap(stacks->process) / 4) ||
	       (sums.collections && scanned >= LEAST_SCANNED * (double)sums.collections &&
	        scanned >= sums.all / 4);
}

static int most_bytes_first(const void *left, const void *right)
{
	const struct alike *a = left, *b = right;
	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* Merges the groups that have the same start and the same place of waiting. */
static GArray *find_alike(struct finder *finder, const struct stacks *stacks)
{
	GArray *all = g_array_new(FALSE, TRUE, sizeof(struct alike));
	FOR_EACH_ITEM (const struct stack_group, group, stacks->inventory->groups) {
		const struct stack_places places =
		        group->part == stacks->part
		                ? stack_places_of(finder, stacks->process, group)
		                : (struct stack_places){0};
		struct alike *same = NULL;
		if (!places.start && !places.wait)
			continue;
		FOR_EACH_ITEM (struct alike, alike, all)
			if (alike->places.start == places.start &&
			    alike->places.wait == places.wait)
				same = alike;
		if (!same) {
			g_array_append_vals(all, &(struct alike){.places = places}, 1);
			same = &g_array_index(all, struct alike, all->len - 1);
		}
		same->count += (double)group->stacks;
		same->bytes += (double)group->page_bytes;
	}
	g_array_sort(all, most_bytes_first);
	return all;
}

static void append_alike(GString *text, const struct alike *alike, double all)
{
	const struct stack_places *places = &alike->places;
	const bool is_one = alike->count == 1;
	g_string_append_printf(text, " %s",
	                       alike->count >= all ? "All" : text_count(alike->count).text);
	if (places->start)
		g_string_append_printf(text, " %s started %s %s%s", is_one ? "was" : "were",
		                       places->is_routine ? "to run" : "at", places->start,
		                       places->wait ? ", and" : "");
	if (places->wait)
		g_string_append_printf(text, " wait%s in %s", is_one ? "s" : "", places->wait);
	if (places->awaited)
		g_string_append_printf(text, ", for %s", places->awaited);
	g_string_append_c(text, '.');
}

static const char *whereabouts(struct finder *finder, const struct stacks *stacks,
                               const GArray *all)
{
	GString *text = g_string_new(all->len ? "" : " gclife could not walk these stacks.");
	for (unsigned i = 0; i < MIN(all->len, PLACES_NAMED); i++) {
		const struct alike *alike = &g_array_index(all, struct alike, i);
		if (!i || alike->bytes >= stacks->page_bytes / 20)
			append_alike(text, alike, stacks->count);
	}
	return finder_keep(finder, text);
}

static const char *moment_of(struct finder *finder, const struct stacks *stacks)
{
	if (stacks->process->found && stacks->process->found->is_alone)
		return "at the snapshot";
	return finder_phrase(finder, "after %s%s",
	                     text_time(finder_moment(finder, stacks->inventory->time)).text,
	                     pile_up(stacks) ? ", and their number keeps growing" : "");
}

static double share_of_marking(const struct stacks *stacks)
{
	const struct scanned_sums sums = scanned_sums(stacks->process);
	return sums.collections ? sums.roots[stacks->part] / MAX(sums.all, 1)
	                        : stacks->bytes / (stacks->bytes + stacks->process->peak.bytes + 1);
}

/* Pages that were never written are not resident, so the stacks may seem to exceed the whole. */
static struct stake stake_of(const struct stacks *stacks)
{
	const struct resident *resident = stacks->process->resident;
	return resident && (double)resident->own_peak > stacks->page_bytes
	               ? finder_stake_in_memory(stacks->process, stacks->page_bytes)
	               : (struct stake){OF_MARKING, share_of_marking(stacks)};
}

static void add_stacks(struct finder *finder, const struct stacks *stacks)
{
	enum { LARGE_STACK = 16 * 1000 };
	const struct process *process = stacks->process;
	const bool are_fibers = stacks->part == PART_FIBERS;
	g_autoptr(GArray) all = find_alike(finder, stacks);
	const struct alike most =
	        all->len ? g_array_index(all, struct alike, 0) : (struct alike){0};
	const double each = stacks->bytes / stacks->count;
	const struct stake stake = stake_of(stacks);
	const char *sentence = finder_phrase(
	        finder,
	        "%s %s were alive %s. Their stacks held %s, about %s each, which every collection "
	        "scans. They lay on %s of pages outside the heap, %s %s.%s %s%s",
	        text_count(stacks->count).text, are_fibers ? "fibers" : "threads",
	        moment_of(finder, stacks), text_bytes(stacks->bytes).text,
	        text_bytes(round(each)).text, text_bytes(stacks->page_bytes).text,
	        stake.whole == OF_MEMORY ? "as much as" : "and were",
	        finder_stake_text(finder, stake), whereabouts(finder, stacks, all),
	        finder_process_cure(process, are_fibers ? CURE_FIBERS : CURE_THREADS),
	        each >= LARGE_STACK ? finder_phrase(finder, " %s",
	                                            finder_process_cure(process, CURE_LARGE_FRAMES))
	                            : "");
	finder_add(finder, process, sentence,
	           (struct finding){FINDING_STACKS, are_fibers ? "fibers" : "threads",
	                            .stake = stake, .is_always_shown = true,
	                            .cost = MAX(stake.share,
	                                        scanned_cost(process, share_of_marking(stacks))),
	                            .urgency = pile_up(stacks) ? URGENCY_OF_LEAK : URGENCY_OF_COST,
	                            .command = finder_page_command(finder),
	                            .site = most.places.start, .waits_in = most.places.wait,
	                            .evidence = {{"stacks", stacks->count},
	                                         {"stack_bytes", stacks->bytes},
	                                         {"page_bytes", stacks->page_bytes},
	                                         {"stacks_at_site", most.count}}});
}

void find_stacks(struct finder *finder)
{
	FOR_EACH (struct process, process, finder->report->model->processes)
		for (enum root_part part = PART_THREADS; process->overheads && part < ROOT_PARTS;
		     part++) {
			const struct stacks stacks = stacks_of(process, part);
			if (stacks.inventory && (pile_up(&stacks) || are_costly(&stacks)))
				add_stacks(finder, &stacks);
		}
}
