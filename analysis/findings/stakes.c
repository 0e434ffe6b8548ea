/* Works out what share of a process's heap, run or allocation a finding concerns. */
#include "finder.h"
#include "format/wire.h"
#include "model/found.h"
#include "model/overheads.h"
#include "model/resident.h"

static struct stake stake_of(enum whole whole, double part, double all)
{
	return (struct stake){whole, CLAMP(part / MAX(all, 1), 0, 1)};
}

double finder_largest_heap(const struct process *process)
{
	const struct disablings *off = process->overheads ? &process->overheads->disablings : NULL;
	double heap = MAX(process->peak.bytes,
	                  process->found ? (double)process->found->survey.heap_size : 0);
	FOR_EACH_ITEM (const struct collection, collection, process->collections)
		heap = MAX(heap, (double)collection->heap_size);
	return MAX(heap, off ? (double)MAX(off->latest.heap_after, off->worst.heap_after) : 0);
}

struct stake finder_stake_in_heap(const struct process *process, double bytes)
{
	return stake_of(OF_HEAP, bytes, finder_largest_heap(process));
}

struct stake finder_stake_in_run(const struct process *process, double nanoseconds)
{
	return stake_of(OF_RUN, nanoseconds, finder_run_ns(process));
}

struct stake finder_stake_in_bytes(const struct process *process, double bytes)
{
	return stake_of(OF_BYTES, bytes, process->trend.work);
}

struct stake finder_stake_in_memory(const struct process *process, double bytes)
{
	return stake_of(OF_MEMORY, bytes,
	                process->resident ? (double)process->resident->own_peak : 0);
}

const char *finder_stake_text(struct finder *finder, struct stake stake)
{
	static const char *const wholes[WHOLES] = {
	        "the heap",       "the run",    "all bytes allocated", "the resident memory",
	        "the open files", "the marking"};
	return finder_phrase(finder, "%s of %s", text_share(MAX(stake.share, DBL_MIN), 1).text,
	                     wholes[stake.whole]);
}

unsigned finder_cause(const struct collection *collection)
{
	if (collection->census)
		return 0;
	if (collection->collector.flags & WIRE_COLLECTOR_FORCED)
		return BY_GCLIFE;
	return collection->collector.flags & WIRE_COLLECTOR_ASKED ? BY_PROGRAM : BY_ALLOCATION;
}

struct collecting finder_collecting(const struct process *process, unsigned causes)
{
	struct collecting sum = {0};
	FOR_EACH_ITEM (const struct collection, collection, process->collections)
		if (finder_cause(collection) & causes)
			sum = (struct collecting){sum.count + 1,
			                          sum.ns + (double)collection->duration};
	return sum;
}

double finder_run_ns(const struct process *process)
{
	return (double)(process->last_time - process->first_time) -
	       finder_collecting(process, BY_GCLIFE).ns;
}

double finder_share_for_allocating(const struct process *process, double bytes)
{
	return finder_stake_in_run(process, finder_collecting(process, BY_ALLOCATION).ns).share *
	       finder_stake_in_bytes(process, bytes).share;
}
