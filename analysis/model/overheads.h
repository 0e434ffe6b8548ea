/*
 * What burdened a process's collector apart from its live objects: roots, stacks, false pointers,
 * waits for its lock, and stretches with collection turned off. However long the trace is, these
 * stay small.
 */
#ifndef GCLIFE_OVERHEADS_H
#define GCLIFE_OVERHEADS_H

#include "format/overhead_wire.h"
#include "model.h"

/* The first three are those of enum wire_root. */
enum root_part { PART_STATIC, PART_REGISTERED, PART_PUSHED, PART_THREADS, PART_FIBERS, ROOT_PARTS };

/* The roots that one collection scanned. Only the stacks are counted. */
struct root_figures {
	uint64_t bytes[ROOT_PARTS], counts[ROOT_PARTS];
};

/* A large range of roots, or a part of one. */
struct large_root {
	enum root_part part;
	struct frame start;
	uint64_t size;
	uint64_t pointers; /* an estimate of how many of its words point to objects */
	GArray *origin;    /* struct frame: the call that registered or pushed it; may be empty */
};

/* Stacks with the same frames. Both arrays have struct frame, innermost first, and may be empty. */
struct stack_group {
	enum root_part part;
	uint64_t stacks, bytes, page_bytes;
	GArray *start; /* the call that started a thread, or the routine of a fiber */
	GArray *frames;
};

/* The large roots and the stacks at one collection or snapshot. */
struct inventory {
	uint64_t number, time;
	struct root_figures figures;
	GArray *roots, *groups;
};

/* The first collection that found so many threads or fibers. */
struct stack_high {
	uint64_t count, time;
	double work; /* the bytes that the process had allocated by then */
};

/* One of an even sample of the words that point into black-listed blocks. */
struct false_pointer {
	struct frame address;    /* it has a module if the word is in static data */
	const struct site *site; /* of the object that contains the word, or null */
};

/* The waits for libgc's lock that had one stack. */
struct lock_waits {
	uint64_t waits, wait_ns;
	uint64_t stalled_ns;     /* the part of wait_ns that no other thread's wait has counted */
	struct frame entry;      /* in the function of libgc's that the program called */
	const struct site *site; /* may be null */
	uint64_t size;           /* of one object that was made there */
	GArray *frames;
};

/* A stretch of time in which collection was off, and the heap grew. */
struct disabling {
	uint64_t start, duration, allocated, heap_before, heap_after;
	enum wire_disabling means;
	GArray *frames; /* of the call that began it; may be empty */
};

static inline uint64_t disabling_growth(const struct disabling *disabling)
{
	return disabling->heap_after - MIN(disabling->heap_before, disabling->heap_after);
}

struct disablings {
	uint64_t count, duration, allocated, growth; /* of all stretches but the latest */
	struct disabling latest, worst; /* `worst` is the earlier one in which the heap grew most */
};

struct overheads {
	bool has_roots;
	struct root_figures latest;
	/* The sums over the program's collections, or the figures of a snapshot that stands alone.
	 */
	double collections, scanned[ROOT_PARTS];
	GArray *highs[ROOT_PARTS];        /* struct stack_high, for threads and fibers */
	uint64_t halved_from[ROOT_PARTS]; /* the greatest high from which their number has halved */
	GPtrArray *inventories;

	uint64_t false_pointer_count;
	GArray *false_pointers; /* from the latest search */
	GHashTable *lock_waits; /* by the number of their place */
	struct disablings disablings;
};

/* Makes process->overheads if there is none. */
struct overheads *overheads_of(struct process *process);
/* Takes the figures for the collections that follow. A number other than 0 begins an inventory. */
void overheads_measure(struct process *process, const struct root_figures *figures,
                       uint64_t inventory, uint64_t time);
/* Counts one scan of the roots that were measured last. */
void overheads_count_scan(struct process *process);
/* Returns null unless this inventory is the one that began last. */
struct inventory *overheads_inventory(struct process *process, uint64_t number);
/* Adds a stretch, or replaces the latest if it has the same start. It takes over the frames. */
void overheads_add_disabling(struct process *process, struct disabling disabling);

#endif
