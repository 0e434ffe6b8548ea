/* Finds dead objects that kept memory from malloc, or descriptors, while they awaited finalizers.
 */
#include "finder.h"
#include "model/resident.h"
#include "names/names.h"

enum { FEWEST_OBJECTS = 4, LEAST_BYTES = 8 * MB, FEWEST_DESCRIPTORS = 24 };
static const double least_share_of_memory = 0.2;

static bool are_of_one_line(struct symbols *symbols, const struct site *one,
                            const struct site *other)
{
	return one == other ||
	       (one && other && names_site(symbols, one) == names_site(symbols, other) &&
	        names_type(symbols, one) == names_type(symbols, other));
}

/* A line has a site for each of its stacks. This sums them at the moment of `backlog`. */
static struct finalizer_backlog sum_of_line(struct finder *finder, const struct process *process,
                                            const struct finalizer_backlog *backlog)
{
	struct finalizer_backlog sum = {backlog->site, .time = backlog->time};
	FOR_EACH_ITEM (const struct finalizer_backlog, other, process->backlogs) {
		if (other->time != backlog->time ||
		    !are_of_one_line(finder->report->symbols, backlog->site, other->site))
			continue;
		sum.objects += other->objects;
		sum.malloc_bytes += other->malloc_bytes;
		sum.descriptors += other->descriptors;
	}
	return sum;
}

static const char *subject_of(struct finder *finder, const struct finalizer_backlog *backlog)
{
	struct symbols *symbols = finder->report->symbols;
	const char *objects =
	        finder_phrase(finder, "%s", text_count((double)backlog->objects).text);
	if (!backlog->site)
		return finder_phrase(finder, "%s %s not in the trace", objects,
		                     backlog->objects == 1 ? "object whose birth is"
		                                           : "objects whose births are");
	return finder_phrase(finder, "%s %s, made at %s,", objects,
	                     names_show_type(symbols, backlog->site)
	                             ? names_type(symbols, backlog->site)
	                             : "objects",
	                     names_site(symbols, backlog->site));
}

static struct stake stake_in_descriptors(const struct process *process, uint64_t descriptors)
{
	uint64_t most = descriptors;
	if (process->resident)
		FOR_EACH_ITEM (const struct memory_sample, sample, process->resident->samples)
			most = MAX(most, sample->descriptors);
	return (struct stake){OF_DESCRIPTORS, (double)descriptors / (double)most};
}

/* malloc's chunks need not be resident, so they count only as far as the samples bear them out. */
static bool holds_much_memory(const struct process *process,
                              const struct finalizer_backlog *backlog)
{
	const struct resident *resident = process->resident;
	const struct memory_sample *peak = resident ? &resident->peak.sample : NULL;
	const uint64_t bytes = peak ? MIN(backlog->malloc_bytes,
	                                  peak->bytes[MEMORY_MALLOC] + peak->bytes[MEMORY_OTHER])
	                            : backlog->malloc_bytes;
	return backlog->objects >= FEWEST_OBJECTS && bytes >= LEAST_BYTES &&
	       finder_stake_in_memory(process, (double)bytes).share >= least_share_of_memory;
}

static void judge(struct finder *finder, const struct process *process,
                  struct finalizer_backlog backlog)
{
	struct symbols *symbols = finder->report->symbols;
	const bool has_memory = holds_much_memory(process, &backlog),
	           has_files = backlog.descriptors >= FEWEST_DESCRIPTORS;
	if (!has_memory && !has_files)
		return;
	const char *memory = finder_phrase(finder, "about %s from malloc",
	                                   text_bytes((double)backlog.malloc_bytes).text),
	           *files = finder_phrase(finder, "%s open descriptors",
	                                  text_count((double)backlog.descriptors).text);
	finder_add(
	        finder, process,
	        finder_phrase(
	                finder,
	                "%s were unreachable and waiting for their finalizers at %s. They still "
	                "held %s%s%s. "
	                "libgc counts only its own heap when it decides to collect, so %s. %s",
	                subject_of(finder, &backlog),
	                text_time(finder_moment(finder, backlog.time)).text, has_files ? files : "",
	                has_files && has_memory ? " and " : "", has_memory ? memory : "",
	                has_files ? "the process can run out of descriptors first"
	                          : "that memory piles up",
	                language_cure(backlog.site ? language_of_site(backlog.site)
	                                           : language_of_process(process),
	                              has_files ? CURE_FINALIZED_DESCRIPTORS
	                                        : CURE_FINALIZED_MEMORY)),
	        (struct finding){
	                FINDING_FINALIZER_BACKLOG,
	                backlog.site ? names_type(symbols, backlog.site) : NULL,
	                .urgency = URGENCY_OF_LEAK,
	                .stake = has_files ? stake_in_descriptors(process, backlog.descriptors)
	                                   : finder_stake_in_memory(process,
	                                                            (double)backlog.malloc_bytes),
	                .cost = has_files ? 1 : 0, .is_always_shown = true,
	                .command = finder_page_command(finder),
	                .site = backlog.site ? names_site(symbols, backlog.site) : NULL,
	                .evidence = {{"objects", (double)backlog.objects},
	                             {"malloc_bytes", (double)backlog.malloc_bytes},
	                             {"descriptors", (double)backlog.descriptors},
	                             {"at_ns", (double)finder_moment(finder, backlog.time)}}});
}

static int worst_first(const void *left, const void *right)
{
	const struct finalizer_backlog *a = left, *b = right;
	if (a->descriptors != b->descriptors)
		return a->descriptors > b->descriptors ? -1 : 1;
	return (a->malloc_bytes < b->malloc_bytes) - (a->malloc_bytes > b->malloc_bytes);
}

/* Of the findings for one type, only the first is kept in the end. */
void find_finalizer_backlogs(struct finder *finder)
{
	enum { MOST_JUDGED = 64 };
	FOR_EACH (const struct process, process, finder->report->model->processes) {
		g_autoptr(GArray) sorted = g_array_copy(process->backlogs);
		g_array_sort(sorted, worst_first);
		g_array_set_size(sorted, MIN(sorted->len, MOST_JUDGED));
		FOR_EACH_ITEM (const struct finalizer_backlog, backlog, sorted)
			if (!backlog->site || site_is_counted(backlog->site))
				judge(finder, process, sum_of_line(finder, process, backlog));
	}
}
