/*
 * A gauge follows the live bytes of one site, thread or tag from collection to collection. It is
 * updated only when its bytes change, so that a collection need not visit every gauge.
 */
#ifndef GCLIFE_GAUGE_H
#define GCLIFE_GAUGE_H

struct process;

struct gauge {
	double bytes;   /* born and not gone */
	unsigned epoch; /* the number of collections when `bytes` last changed */
	double left;    /* bytes live after the last of those collections */
	double most_left, at_fullest;
};

/* Counts a birth, a free or a resize. */
void gauge_change(struct gauge *gauge, const struct process *process, double bytes);
/* Counts objects that the latest collection found dead. */
void gauge_died(struct gauge *gauge, const struct process *process, double bytes);

/* Returns the live bytes after the latest collection. */
double gauge_left(const struct gauge *gauge, const struct process *process);
/* Returns the live bytes after the collection that left the whole process with the most. */
double gauge_at_fullest(const struct gauge *gauge, const struct process *process);
/* Returns the most live bytes that the gauge itself had after any collection. */
double gauge_most_left(const struct gauge *gauge, const struct process *process);

#endif
