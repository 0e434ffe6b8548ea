/*
 * What a recording shows of a program's demands on the heap, in the form that the replay needs.
 *
 * A position in the run, which is always called `at`, is the number of bytes that the program had
 * allocated by then, less those that it had freed by hand. Unlike a time, a position does not
 * depend on the collector's settings.
 */
#ifndef GCLIFE_DEMAND_H
#define GCLIFE_DEMAND_H

#include "model/model.h"
#include "settings.h"

/* libgc's block size in its usual configuration. */
enum { HEAP_BLOCK = 4096 };

/* What a collection takes for each byte of the heap, to clear marks and find empty blocks. */
#define NS_FOR_HEAP_BYTE 0.012

struct gc_costs {
	uint64_t collections, gc_ns, peak_heap;
	uint64_t used_heap; /* the part of the heap that the program reaches, and so makes resident
	                     */
};

/* The live data at the start, after a collection, in a snapshot, or at the end. */
struct live_point {
	double at;
	double scanned, atomic, roots;
	double divisor; /* that was in force from here on */
	double ns; /* the time of a collection here, less the part that depends on the heap's size
	            */
	uint32_t flags; /* enum wire_collector */
};

/* A moment at which libgc could not serve a request, and so collected or grew the heap. */
struct shortage {
	double at;
	double gross;    /* the bytes allocated by then, including those freed by hand */
	double heap;     /* before any growth */
	double unusable; /* the bytes that were free, but of no use to the request */
	double request;  /* the least that it is known to have asked for */
	/*
	 * libgc collects before it is due if the program registers many finalizers. These are the
	 * bytes after which it did so here, or INFINITY.
	 */
	double early_after;
	bool has_grown, is_disabled;
	bool is_asked; /* the program itself enlarged the heap, by `request` bytes */
};

/* How the heap that a program asks for at its start combines with GC_INITIAL_HEAP_SIZE. */
enum own_heap_rule {
	OWN_HEAP_ADDS,
	OWN_HEAP_TOPS_UP, /* the program enlarges the heap to a fixed size, as Guile does */
	OWN_HEAP_YIELDS, /* the program leaves the heap alone if the variable is set, as Nix does */
};

struct demand {
	const struct process *process;
	GArray *points; /* of struct live_point; there are at least two */
	/*
	 * Both hold struct shortage. `fills` are the times that the heap filled up gradually, and
	 * its last entry is at the end of the run. `jolts` are the requests that failed although
	 * much was free, because they needed adjoining blocks or a block for another size.
	 */
	GArray *fills, *jolts;
	/* The least and the most that can have been live at the end. The last point lies between.
	 */
	struct live_point least_at_end, most_at_end;

	struct gc_settings settings;
	struct gc_costs observed;
	uint64_t most_live; /* in any collection or snapshot */
	uint64_t own_heap;  /* what the program adds to the heap at its start */
	enum own_heap_rule own_heap_rule;
	uint64_t own_maximum;            /* that the program sets, or 0 */
	double least_step, largest_step; /* by which this libgc grows its heap */
	unsigned natural, asked, forced; /* collections, by what caused them */
	unsigned crowded; /* the natural collections that left no block wholly free */
	uint32_t flags;   /* enum wire_collector, of them all */
	bool is_whole;    /* every collection has its state, and the run has its end */
	bool is_blind;    /* nothing measured the live data during most of the run */
};

struct demand demand_new(const struct process *process);
void demand_clear(struct demand *demand);

/* Returns the size that the heap has before the first allocation, with this initial size or 0. */
double demand_first_heap(const struct demand *demand, uint64_t initial_heap);

static inline struct live_point *demand_point(const struct demand *demand, unsigned index)
{
	return &g_array_index(demand->points, struct live_point, index);
}

/* libgc collects a full heap once it has allocated this many bytes, divided by the divisor. */
static inline double live_point_scan_size(const struct live_point *point)
{
	return 2 * point->scanned + point->atomic / 4 + point->roots;
}

/* The bytes that count towards that. Those freed by hand do not, but an eighth of all always do. */
static inline double counted_bytes(double net, double gross)
{
	return MAX(net, gross / 8);
}

#endif
