/*
 * Finds the loops that the steps should not have folded.
 *
 * When a type recurs on a path, steps_follow() folds it into its first step. That is right for a
 * recursive structure. But if an array of records has records with arrays of their own, folding
 * would show those inner arrays as holders of the records. What tells the two apart is whether the
 * objects that come back by the loop go round it again.
 */
#ifndef GCLIFE_LOOPS_H
#define GCLIFE_LOOPS_H

#include "steps.h"

/*
 * An object's laps have a bit for each step of its path, by depth. The bit is set if the object was
 * reached through a loop back to that step.
 */
typedef uint32_t laps_t;

/* What an edge between two steps does to the laps: it keeps some bits, and a loop sets one. */
struct lap_rule {
	laps_t kept, own;
};

struct lap_rule loops_rule(const struct step *from, const struct step *to);

struct loops *loops_new(void);
/* Counts the edges taken from one step to another. `again` of them had gone round that loop before.
 */
void loops_count(struct loops *loops, struct step *from, struct step *to, uint64_t taken,
                 uint64_t again);
/* Frees the loops, and returns whether it has unfolded any. The paths must then be found again. */
bool loops_unfold(struct loops *loops, struct steps *steps);

#endif
